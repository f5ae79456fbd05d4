"""Changes what a game's saves hold. A save is a past revision, so that is done to the presences that have ended."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import QuerySet

from gamemem.models import Game
from memoryhub.core.batches import batched


def ended_presences(kind: Any, game: Game) -> QuerySet[Any]:
    ended: QuerySet[Any] = kind.objects.filter(game=game, until__isnull=False).select_related("version")
    return ended


def rewrite_past(presences: Iterable[Any], revised: Callable[[Any], Any]) -> None:
    """`revised` gives a version to stand in one's place, or None.

    Versions themselves never change: a fork may share them.
    """
    by_version = defaultdict(list)
    for presence in presences:
        by_version[presence.version_id].append(presence)
    for own in by_version.values():
        if version := revised(own[0].version):
            if version.pk is None:
                version.save()
            for batch in batched(own):
                type(own[0]).objects.filter(id__in=[presence.id for presence in batch]).update(version=version)
