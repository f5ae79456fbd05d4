"""Keeps a proxied chat in a game's journal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from gamemem.games.revisions import Change, GameRef, changing
from gamemem.games.timelines import Bookmark
from gamemem.journal import services as journal
from gamemem.journal.distil_requests import request_if_due
from gamemem.journal.embedding import Embedded, embed_if_quick
from gamemem.journal.versions import first_version
from gamemem.models import Game, Memory, MemoryPresence
from memoryhub.core.long_texts import pieces
from memoryhub.integrations.proxy import exchanges
from memoryhub.integrations.proxy.chat import Turn, continued
from memoryhub.integrations.proxy.exchanges import Exchange, Place, Plan, plan_for
from memoryhub.search.corpus import embedding_text

EXCHANGES_COMPARED = 20


@dataclass(frozen=True)
class Speakers:
    npc: str
    npc_name: str
    player: str
    player_name: str


def recent_exchanges(game: Game | None, speakers: Speakers) -> list[Exchange]:
    last_id = _numbered(game, speakers, 1).order_by("-key").values_list("key", flat=True).first()
    if last_id is None:
        return []
    return _read(_numbered(game, speakers, max(1, exchanges.number_in(last_id) - EXCHANGES_COMPARED)))


@dataclass
class Recorder:
    """The line is written while the model thinks, and the reply only if that line is still there."""

    ref: GameRef
    bookmark: Bookmark
    speakers: Speakers
    turns: Sequence[Turn]
    now: datetime | None
    _number: int = field(default=0, init=False)
    _lineage: UUID | None = field(default=None, init=False)  # of the line's memory

    def record_line(self) -> None:
        embedded = _embed(self.speakers.player_name, self.turns[-1].line)
        with changing(self.ref, create=self.bookmark.game_id is None) as change:
            if not self.bookmark.holds_for(change.game):
                return
            # Planned again under the game's lock: the same request may have come twice.
            stored = recent_exchanges(change.game, self.speakers)
            plan = plan_for(self.turns, stored)
            if plan.regenerated:
                self._number = plan.regenerated.number
                line = next(iter(journal.find_memories(change.game, plan.regenerated.line_ids[:1]).values()), None)
                self._lineage = line.version.lineage if line else None
            else:
                self._number = stored[-1].number + 1 if stored else 1
                self._lineage = self._append_line(change, plan, embedded)

    def record_reply(self, choices: Sequence[str]) -> None:
        replies = [reply for text in choices if (reply := continued(self.turns[-1].reply, text))]
        if self._lineage is None or not replies:
            return
        embedded = _embed(self.speakers.npc_name, replies[0])
        with changing(self.ref, create=False) as change:
            memories = _numbered(change.game, self.speakers, self._number, self._number)
            has_line = memories.filter(version__lineage=self._lineage, version__retracted=False).exists()
            if has_line and self.bookmark.holds_for(change.game):
                self._set_reply(change, _read(memories)[0], *replies, embedded=embedded)
                request_if_due(self.ref.world, change.game)

    def _append_line(self, change: Change, plan: Plan, embedded: Embedded | None) -> UUID:
        if plan.edited:
            _retract(change, plan.outdated_ids)
        if plan.swiped:
            self._set_reply(change, plan.swiped, self.turns[-2].reply)
        prefix = exchanges.line_prefix(self._prefix(self._number), Place.of_last(self.turns))
        claim = {"kind": "claim", "speaker": self.speakers.player_name, "author": self.speakers.player}
        parts = self._memories(prefix, self.turns[-1].line, claim)
        journal.append_memories(change, parts, embedded)
        return next(iter(parts.values())).lineage

    def _set_reply(
        self, change: Change, exchange: Exchange, reply: str, *other_choices: str, embedded: Embedded | None = None
    ) -> None:
        """The other choices are kept as retracted, so that the chat may go on from any of them."""
        if exchanges.digest(reply) == exchange.standing_reply:
            return
        _retract(change, exchange.reply_ids)
        for number, text in enumerate((reply, *other_choices), exchange.last_reply_number + 1):
            prefix = exchanges.reply_prefix(self._prefix(exchange.number), number, text)
            parts = self._memories(prefix, text, {"speaker": self.speakers.npc_name})
            journal.append_memories(change, parts, embedded)
            if number > exchange.last_reply_number + 1:
                _retract(change, list(parts))

    def _memories(self, prefix: str, text: str, fields: Mapping[str, Any]) -> dict[str, Memory]:
        shared = {"witnesses": [self.speakers.npc], "player": self.speakers.player, "occurred_at": self.now, **fields}
        return {
            f"{prefix}.{part}": first_version(self.ref.world.pk, {"text": piece, **shared})
            for part, piece in enumerate(pieces(text))
        }

    def _prefix(self, number: int) -> str:
        return exchanges.exchange_prefix(self.speakers.npc, self.speakers.player, number)


def _embed(speaker: str, text: str) -> Embedded | None:
    return embed_if_quick([embedding_text(speaker, piece) for piece in pieces(text)])


def _numbered(
    game: Game | None, speakers: Speakers, first: int, last: int = exchanges.LAST_NUMBER - 1
) -> QuerySet[MemoryPresence]:
    """A range of ids, which an index has. Both ends have an id's shape, so that any collation orders them alike."""
    start, end = (exchanges.exchange_prefix(speakers.npc, speakers.player, number) for number in (first, last + 1))
    memories: QuerySet[MemoryPresence] = MemoryPresence.objects.now(game).filter(key__gte=start, key__lt=end)
    return memories


def _read(memories: QuerySet[MemoryPresence]) -> list[Exchange]:
    return exchanges.read_exchanges(memories.values_list("key", "version__retracted"))


def _retract(change: Change, memory_ids: Sequence[str]) -> None:
    for presence in journal.find_memories(change.game, memory_ids).values():
        journal.apply_retraction(change, presence)
