"""Erases a player from a world."""

from feedback import players as feedback
from gamemem.games.retention import forget_unused_vectors
from gamemem.journal.privacy import erase_memories
from gamemem.models import Game
from memoryhub.celery import BULK
from memoryhub.core.jobs.queue import JobKind, enqueue
from memoryhub.core.models import Job, World
from memoryhub.core.transactions import scrub_deleted_bytes, write_transaction
from memoryhub.operations.dashboard import audit
from npc.models import Encounter, EncounterPresence

ERASE = JobKind("erase_player", queue=BULK)


def request_erasure(world: World, player: str) -> Job:
    return enqueue(ERASE, world_id=world.pk, payload={"player": player})


def perform_erasure(job: Job) -> dict[str, int]:
    """How many rows went, by kind. The job itself then no longer names the player, and a second run only scrubs."""
    if "player" in job.payload:
        with write_transaction():
            job.payload = {"erased": _erase_rows(job.world, job.payload["player"])}
            job.save(update_fields=["payload"])
    forget_unused_vectors(job.world)
    scrub_deleted_bytes()
    return dict(job.payload["erased"])


def _erase_rows(world: World, player: str) -> dict[str, int]:
    # Held so that no restore or fork copies a row on its way out.
    list(Game.scopes.filter(world=world).order_by("pk").select_for_update().values_list("pk"))
    encounters = Encounter.objects.filter(world=world, player=player)
    EncounterPresence.objects.filter(version__in=encounters).delete()
    audit.forget_player(world, player)
    return {
        "memories": erase_memories(world, player),
        "encounters": encounters.delete()[0],
        "proposals": world.proposals.filter(player=player).delete()[0],
        **feedback.erase_player(world, player),
    }
