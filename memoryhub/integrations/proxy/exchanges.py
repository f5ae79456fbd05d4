"""Tells a new line from a regenerated or an edited one. Needs no Django.

An exchange is a player's line with the replies to it. All that is needed to know it again is in its memories' ids, so
that it follows saves, forks and exports, and outlives a correction by staff:

    chat.{pair}.{number}.0000.{digest of the line}.{of the line before}.{of all turns before}.{part}
    chat.{pair}.{number}.{the reply's number}.{digest of the reply}.{part}
"""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memoryhub.integrations.proxy.chat import Turn

LAST_NUMBER = 10**8 - 1
_ID = re.compile(r"chat\.[0-9a-f]{16}\.([0-9]{8})\.([0-9]{4,})\.([0-9a-f.]+)\.[0-9]+")


def digest(*texts: object) -> str:
    return hashlib.blake2b(json.dumps(texts).encode(), digest_size=8).hexdigest()


NO_LINE = digest("")


class Place(NamedTuple):
    """A line and where it stood in its chat, as digests."""

    line: str
    line_before: str
    history: str

    @classmethod
    def of_last(cls, turns: Sequence[Turn]) -> "Place":
        *before, last = turns
        history = digest([(turn.line, turn.reply) for turn in before])
        return cls(digest(last.line), digest(before[-1].line) if before else NO_LINE, history)


@dataclass
class Exchange:
    number: int
    place: Place
    # Ids of the memories that are not retracted.
    line_ids: list[str] = field(default_factory=list)
    reply_ids: list[str] = field(default_factory=list)
    # Digests.
    standing_reply: str | None = None
    replies: set[str] = field(default_factory=set)
    last_reply_number: int = 0


class Plan(NamedTuple):
    """What a request means for the journal. With none of these, its last line is simply new."""

    regenerated: Exchange | None = None
    edited: Exchange | None = None
    # The chat goes on from another of this exchange's replies than the one that stands.
    swiped: Exchange | None = None

    @property
    def outdated_ids(self) -> list[str]:
        """What the model must not be reminded of."""
        replaced = [each for each in self if each is not None]
        return [*(self.edited.line_ids if self.edited else ()), *(id_ for each in replaced for id_ in each.reply_ids)]


def exchange_prefix(npc: str, player: str, number: int) -> str:
    return f"chat.{digest(npc, player)}.{number:08d}"


def line_prefix(exchange: str, place: Place) -> str:
    return ".".join((exchange, "0000", *place))


def reply_prefix(exchange: str, number: int, text: str) -> str:
    return f"{exchange}.{number:04d}.{digest(text)}"


def number_in(memory_id: str) -> int:
    match = _ID.fullmatch(memory_id)
    return int(match[1]) if match else 0


def read_exchanges(memories: Iterable[tuple[str, bool]]) -> list[Exchange]:
    """From ids, each with whether it is retracted. Oldest first."""
    exchanges: dict[int, Exchange] = {}
    for memory_id, is_retracted in sorted(memories):
        match = _ID.fullmatch(memory_id)
        if not match:
            continue
        number, reply_number, digests = int(match[1]), int(match[2]), match[3].split(".")
        if reply_number == 0 and len(digests) == len(Place._fields):
            exchange = exchanges.setdefault(number, Exchange(number, Place(*digests)))
            if not is_retracted:
                exchange.line_ids.append(memory_id)
        elif number in exchanges:
            exchange = exchanges[number]
            exchange.replies.add(digests[0])
            exchange.last_reply_number = max(exchange.last_reply_number, reply_number)
            if not is_retracted:
                exchange.reply_ids.append(memory_id)
                exchange.standing_reply = digests[0]
    return list(exchanges.values())


def plan_for(turns: Sequence[Turn], stored: Sequence[Exchange]) -> Plan:
    """Where it is in doubt, a line is new: that retracts nothing."""
    if not stored:
        return Plan()
    *earlier, latest = stored
    place, has_history = Place.of_last(turns), len(turns) > 1
    # A player may say "Go on." many times, so the line before tells nothing when it is also the latest.
    follows_latest = has_history and place.line_before == latest.place.line
    same_line_before = has_history and place.line_before == latest.place.line_before and not follows_latest
    in_its_place = place.history == latest.place.history or same_line_before

    if in_its_place and place.line == latest.place.line:
        return Plan(regenerated=latest)
    shown_reply = digest(turns[-2].reply) if has_history else None
    if follows_latest and shown_reply in latest.replies:
        return Plan(swiped=latest if latest.standing_reply not in (None, shown_reply) else None)
    # The line before must be one that was said here, not an example that a game puts into every prompt.
    if in_its_place and has_history and any(each.place.line == place.line_before for each in earlier):
        return Plan(edited=latest)
    if has_history:
        for exchange in reversed(earlier):
            if exchange.place == place and exchange.line_ids:
                return Plan(regenerated=exchange)
    return Plan()
