"""What staff do to a journal. It holds in every save, unless they say otherwise.

A decision names the presence that they saw, so none is made on words that they did not.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet

from gamemem.games.revisions import GameRef
from gamemem.journal.services import correct_memory, get_memory, retract_memory
from gamemem.models import Memory, MemoryPresence
from memoryhub.core.errors import Conflict, StaleRevision
from memoryhub.core.models import World
from memoryhub.core.transactions import write_transaction


def proposed_memories(worlds: Iterable[World]) -> QuerySet[MemoryPresence]:
    """Oldest first."""
    versions = Memory.objects.filter(world__in=worlds, proposed=True, retracted=False)
    waiting: QuerySet[MemoryPresence] = MemoryPresence.objects.filter(version__in=versions, until=None)
    return waiting.select_related("version", "game").order_by("version_id", "id")


def withdraw_memory(ref: GameRef, memory_id: str, *, seen: int, everywhere: bool = True) -> None:
    with _as_seen(ref, memory_id, seen, even_retracted=True):
        retract_memory(ref, memory_id, everywhere=everywhere)


def approve_memory(ref: GameRef, memory_id: str, *, seen: int, edits: Mapping[str, Any] | None = None) -> None:
    with _as_seen(ref, memory_id, seen) as memory:
        _require_proposed(memory_id, memory)
        correct_memory(ref, memory_id, {**(edits or {}), "proposed": False}, everywhere=True)


def reject_memory(ref: GameRef, memory_id: str, *, seen: int) -> None:
    """It is retracted, so that the game cannot bring it back by sending it again."""
    with _as_seen(ref, memory_id, seen) as memory:
        _require_proposed(memory_id, memory)
        retract_memory(ref, memory_id, everywhere=True)


@contextmanager
def _as_seen(ref: GameRef, memory_id: str, seen: int, *, even_retracted: bool = False) -> Iterator[Memory]:
    with write_transaction():
        presence = get_memory(ref.lock(create=False), memory_id, even_retracted=even_retracted)
        if presence.id != seen:
            raise StaleRevision(f"The memory {memory_id!r} changed after you opened it. Read it again first.")
        yield presence.version


def _require_proposed(memory_id: str, memory: Memory) -> None:
    if not memory.proposed:
        raise Conflict(f"The memory {memory_id!r} does not wait for a review.")
