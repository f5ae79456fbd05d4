"""Imports what was read from another tool's file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from gamemem.bank.importing import import_bank
from gamemem.games.revisions import GameRef, changing
from gamemem.journal.services import check_room
from gamemem.journal.staging import Stage
from memoryhub.core import ids
from memoryhub.core.errors import InvalidParams
from memoryhub.core.models import World
from memoryhub.core.records.report import Report
from memoryhub.transfer.foreign import audiences, characters, decisions, journals, lore
from memoryhub.transfer.options import Options
from memoryhub.transfer.readers import chat, plain_text
from memoryhub.transfer.readers.contents import MAX_LORE, Contents, Message, Names, Thread
from npc.models import Npc

MAX_CHARACTERS = 2000


def names_for(world: str, options: Options) -> Names:
    npc = Npc.objects.filter(world__name=world, key=options.npc).first()
    return Names(str(npc or options.npc or Names().char), options.user or Names().user)


@dataclass
class ForeignImport:
    contents: Contents
    options: Options

    def __post_init__(self) -> None:
        contents, options = self.contents, self.options
        if contents.format == plain_text.FORMAT and options.game:
            thread = Thread([Message(entry.text) for entry in contents.lore])
            contents = self.contents = replace(contents, lore=[], threads=[thread])
        if contents.format == chat.FORMAT and not options.game:
            raise InvalidParams.of({"game": "Required for a chat: name the game that it goes into."})
        if options.npc and (count := len(contents.characters)) > 1:
            raise InvalidParams.of({"npc": f"The file has {count} characters, and this can name only one."})
        if options.game and len(contents.threads) > 1:
            for thread in contents.threads:
                ids.ID.check("game", f"{options.game}-{thread.number}")
        self._check_size()

    def _check_size(self) -> None:
        contents = self.contents
        for thread in contents.threads:
            check_room(0, len(thread.messages))
        if len(contents.lore) + sum(len(character.lore) for character in contents.characters) > MAX_LORE:
            raise InvalidParams(f"The file has more than the limit of {MAX_LORE:,} lore entries.")
        if len(contents.characters) > MAX_CHARACTERS:
            raise InvalidParams(f"The file has more than the limit of {MAX_CHARACTERS:,} characters.")

    @property
    def steps(self) -> int:
        return sum(len(thread.messages) for thread in self.contents.threads)

    def prepare(self, world: World, advance: Callable[[int], None]) -> Callable[[World], Report]:
        stage = Stage(world, self.options.dry_run, advance)
        report = Report(self.contents.format, skipped=list(self.contents.skipped))
        npcs = self._npc_ids(stage.world)
        for thread in self.contents.threads:
            npc = None if self.contents.characters else self.options.npc
            own = audiences.thread_with_audience(stage.world, thread, npc, self.options.player)
            journals.stage_thread(stage, self._game_of(own, npcs, stage), own, self.options.mode, report)
        return partial(self._publish, stage, report)

    def _publish(self, stage: Stage, report: Report, world: World) -> Report:
        contents, options = self.contents, self.options
        stage.publish(world)
        for game, tiers in contents.banks.items():
            with changing(GameRef(world, game)) as change:
                import_bank(world, change, tiers, report)
            report.game_ids.append(game)
        for npc, character in zip(self._npc_ids(world), contents.characters, strict=True):
            characters.import_character(world, npc, character, report, replace=bool(options.npc))
        if contents.lore:
            lore.import_lorebook(world, contents.lore, options.npc, options, report)
        decisions.import_decisions(world, contents.decisions, report)
        return report

    def _npc_ids(self, world: World) -> list[str]:
        found = self.contents.characters
        return (
            [self.options.npc] * len(found)
            if self.options.npc
            else characters.choose_ids(world, found, self.options.mode)
        )

    def _game_of(self, thread: Thread, npcs: list[str], stage: Stage) -> str:
        game = self.options.game
        # A thread that was once the file's only one stays in the game that it went into.
        if game and (len(self.contents.threads) == 1 or journals.holds(stage.journal(game).as_read, thread)):
            return game
        prefix = "thread" if thread.character is None else npcs[thread.character][:100]
        return f"{game or prefix}-{thread.number}"
