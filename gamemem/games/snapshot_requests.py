"""Asking for a game's snapshot, which `gamemem.cache.snapshots` makes, and discarding it."""

from typing import Any

from django.db.models import Exists, F, Q, QuerySet

from gamemem.models import Game, Snapshot
from memoryhub.core.jobs.queue import JobKind, enqueue_once
from memoryhub.queues import BULK

SNAPSHOT = JobKind("snapshot", queue=BULK, transient=True, unhurried=True, reads_afresh=True)
# A smaller game loads from its rows in about the time of ten recalls.
LEAST_MEMORIES = 2000


def request_snapshot(game: Game) -> None:
    if game.memory_count >= LEAST_MEMORIES:
        enqueue_once(SNAPSHOT, world_id=game.world_id, subject=game.pk, payload={"game": game.pk})


def note_rewritten(games: QuerySet[Game], *holding: Q | Exists, **changes: Any) -> None:
    """For rows that were deleted or changed in place, which no revision tells. Call it in that transaction.

    Snapshots go, or only those `holding` such a row, and one that is being made is not stored. The games get `changes`.
    """
    games.update(deletions=F("deletions") + 1, **changes)
    Snapshot.objects.filter(*holding, game__in=games).delete()
