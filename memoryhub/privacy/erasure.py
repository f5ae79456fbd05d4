"""Erases a player from a world."""

from collections import Counter
from typing import Any

from memoryhub.celery import BULK
from memoryhub.core.jobs.queue import JobKind, enqueue
from memoryhub.core.models import Job, World
from memoryhub.core.records.declaring import RecordKind, declared_kinds
from memoryhub.core.transactions import empty_write_ahead_log, rewrite_database, write_transaction
from memoryhub.core.worlds import locking_world
from memoryhub.privacy.export import all_ids_of, kinds_naming_players
from memoryhub.search.embedding import forget_unused_vectors

ERASE = JobKind("erase_player", queue=BULK)
NOBODY = "Nothing in this world named that player, so nothing was erased. Ids are case-sensitive."


def request_erasure(world: World, player: str) -> Job:
    return enqueue(ERASE, world_id=world.pk, payload={"player": player})


def perform_erasure(job: Job) -> dict[str, Any]:
    """How many rows went, by kind. The payload notes each step that is done, and ends without the player's id."""
    if "player" in job.payload:
        with write_transaction():
            _note(job, {"erased": _erase_rows(job.world, job.payload["player"])})
    if "rewritten" not in job.payload:
        forget_unused_vectors(job.world_id)
        rewrite_database()
        _note(job, {**job.payload, "rewritten": True})
    empty_write_ahead_log()
    erased = dict(job.payload["erased"])
    return erased if any(erased.values()) else {**erased, "warnings": [NOBODY]}


def _note(job: Job, payload: dict[str, Any]) -> None:
    with write_transaction():
        job.payload = payload
        job.save(update_fields=["payload"])


def _erase_rows(world: World, player: str) -> dict[str, int]:
    erased: Counter[str] = Counter()
    with locking_world(world.pk):
        for kind in declared_kinds(RecordKind):
            kind.lock_for_erasure(world)
        player_ids = all_ids_of(world, player)
        for kind in kinds_naming_players():
            erased.update(kind.erase_player(world, player_ids))
    return dict(erased)
