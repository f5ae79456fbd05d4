"""Writes a journal's versions in short transactions, unseen, so that publishing them is quick."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from gamemem.games.revisions import Arrival, GameRef, changing
from gamemem.journal.embedding import request_embedding
from gamemem.journal.imported import IMPORTED
from gamemem.journal.services import apply_retraction, check_room, hold_decisions, journal, summaries_of
from gamemem.models import Game, Memory, MemoryPresence
from memoryhub.core.batches import batched
from memoryhub.core.errors import Conflict
from memoryhub.core.models import World
from memoryhub.core.records.loading import Overtaken
from memoryhub.core.removals import removed_meanwhile
from memoryhub.core.row_writing import insert_all
from memoryhub.core.worlds import locking_world


class Draft(NamedTuple):
    key: str
    version: Memory
    # None puts it after all that the game holds.
    position: int | None = None
    replaces: MemoryPresence | None = None

    @property
    def growth(self) -> int:
        """What it adds to the game's count of memories."""
        comes = not self.version.retracted
        goes = self.replaces is not None and not self.replaces.version.retracted
        return int(comes) - int(goes)

    @property
    def outdates_summaries(self) -> bool:
        """A summary must say what its sources say, and come no earlier than they do."""
        if self.replaces is None:
            return False
        old, new = self.replaces.version, self.version
        changed = {name for name, value in new.content().items() if value != getattr(old, name)} - {"pinned", "turn"}
        is_later = self.position is None or self.position > self.replaces.position or (new.turn or 0) > (old.turn or 0)
        return bool(changed) or new.retracted or is_later


@dataclass
class StagedJournal:
    name: str
    as_read: Game | None
    growth: int = 0
    # All that is kept of a memory until it is published.
    arrivals: list[Arrival] = field(default_factory=list)
    departures: list[int] = field(default_factory=list)
    outdated: set[str] = field(default_factory=set)

    def publish(self, world: World) -> None:
        if not self.arrivals and not self.departures:
            return
        with changing(GameRef(world, self.name)) as change:
            game = change.game
            self._check_unchanged(game)
            check_room(game.memory_count, self.growth)
            change.remove([MemoryPresence(id=presence_id) for presence_id in self.departures])
            for summary in summaries_of(self.outdated, journal(game)) if self.outdated else ():
                apply_retraction(change, summary)
            change.admit_stored(MemoryPresence, self.arrivals)
            hold_decisions(change)
            request_embedding(game)

    def _check_unchanged(self, game: Game) -> None:
        """The game may go on writing memories of its own meanwhile."""
        revision = self.as_read.revision if self.as_read else 0
        presences = MemoryPresence.objects.filter(game=game).values_list("key", flat=True)
        changed = {*presences.filter(since__gt=revision), *presences.filter(until__gt=revision)}
        if (
            (self.as_read and (self.as_read.epoch, self.as_read.deletions) != (game.epoch, game.deletions))
            or any(key.startswith(IMPORTED) for key in changed)
            or any(arrival.key in changed for arrival in self.arrivals)
            or not changed.isdisjoint(self.outdated)
        ):
            raise Overtaken(f"The game {self.name!r} kept changing during the import. Try again.")


@dataclass
class Stage:
    """In a dry run it only counts."""

    world: World
    dry_run: bool
    advance: Callable[[int], None]
    journals: dict[str, StagedJournal] = field(default_factory=dict)
    players: set[str] = field(default_factory=set)

    def journal(self, name: str) -> StagedJournal:
        if name not in self.journals:
            self.journals[name] = StagedJournal(name, GameRef(self.world, name).find() if self.world.pk else None)
        return self.journals[name]

    def add(self, staged: StagedJournal, drafts: Iterable[Draft]) -> None:
        for batch in batched(drafts):
            staged.growth += sum(draft.growth for draft in batch)
            if not self.dry_run:
                self.players.update(player for draft in batch for player in draft.version.players())
                with locking_world(self.world.pk):
                    removed = removed_meanwhile(self.world.pk)
                    removed.refuse_game(staged.name)
                    removed.refuse_players(self.players)
                    insert_all([draft.version for draft in batch if draft.version.pk is None])
                staged.arrivals += [Arrival(draft.key, draft.version.pk, draft.position) for draft in batch]
                staged.departures += [draft.replaces.id for draft in batch if draft.replaces]
                staged.outdated.update(draft.key for draft in batch if draft.outdates_summaries)
            self.advance(len(batch))
        check_room(staged.as_read.memory_count if staged.as_read else 0, staged.growth)

    def remove(self, staged: StagedJournal, presences: Collection[MemoryPresence]) -> int:
        """Unlike a retraction, it leaves their ids free. Returns how many were recallable."""
        recallable = sum(not presence.version.retracted for presence in presences)
        staged.growth -= recallable
        if not self.dry_run:
            staged.departures += [presence.id for presence in presences]
            staged.outdated.update(presence.key for presence in presences)
        return recallable

    def publish(self, world: World) -> None:
        """In a transaction that holds the world's row, as an erasure does."""
        removed_meanwhile(world.pk).refuse_players(self.players)
        staged_ids = {arrival.version_id for staged in self.journals.values() for arrival in staged.arrivals}
        if any(Memory.objects.filter(id__in=batch).count() < len(batch) for batch in batched(staged_ids)):
            raise Conflict("Memories that the import had read were deleted meanwhile. Nothing was imported.")
        for name in sorted(self.journals):
            self.journals[name].publish(world)
