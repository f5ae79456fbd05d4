"""Frees the past that no save or fork needs, once the world's `history_days` have gone by."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from gamemem.games.revisions import version_kind
from gamemem.games.services import presence_kinds
from gamemem.games.snapshot_requests import note_rewritten
from gamemem.models import Game, MemoryPresence, Save, TellingPresence
from memoryhub.core.batches import batched
from memoryhub.core.models import World
from memoryhub.core.scrubbing import note_traces
from memoryhub.core.transactions import write_transaction
from memoryhub.search import embedding

# An import stores its versions before their presences, and must have the time to finish.
LEAST_AGE_OF_A_STRAY = timedelta(days=1)


def free_history(world: World) -> None:
    """Works in small transactions, so that it never holds up a game for long."""
    now = timezone.now()
    # An erasure finds a player's words in a kept prompt by the memories that it showed.
    cutoff = now - timedelta(days=max(world.history_days, world.prompt_days))
    for kind in presence_kinds():
        expired = _expired(kind, cutoff).filter(game__world=world)
        for batch in batched(list(expired.values_list("id", "game_id", "version_id"))):
            ids, game_ids, version_ids = zip(*batch, strict=True)
            _free(kind, ids, game_ids, version_ids)
        strays = _unused_versions(kind).filter(world=world, written_at__lt=min(cutoff, now - LEAST_AGE_OF_A_STRAY))
        for stray_ids in batched(list(strays.values_list("id", flat=True))):
            with write_transaction():
                _unused_versions(kind).filter(id__in=stray_ids).delete()
    forget_unused_vectors(world)


def forget_unused_vectors(world: World) -> None:
    embedding.forget_unused_vectors(world.pk)


def _expired(kind: Any, cutoff: datetime) -> QuerySet[Any]:
    """A new save never needs what has already ended, so these stay expired."""
    saves = Save.objects.filter(game=OuterRef("game"), revision__gte=OuterRef("since"), revision__lt=OuterRef("until"))
    expired: QuerySet[Any] = kind.objects.filter(~Exists(saves), until__isnull=False, ended_at__lte=cutoff)
    return expired


def _unused_versions(kind: Any) -> QuerySet[Any]:
    return version_kind(kind).objects.filter(~Exists(kind.objects.filter(version=OuterRef("pk"))))


def _free(kind: Any, ids: tuple[int, ...], game_ids: tuple[int, ...], version_ids: tuple[int, ...]) -> None:
    with write_transaction():
        if kind in (MemoryPresence, TellingPresence):
            held = kind.objects.filter(id__in=ids, game=OuterRef("game"), until__gt=OuterRef("first_revision"))
            note_rewritten(Game.objects.filter(pk__in=set(game_ids)), Exists(held))
        note_traces()
        kind.objects.filter(id__in=ids).delete()
        _unused_versions(kind).filter(id__in=version_ids).delete()
