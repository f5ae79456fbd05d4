"""The proposals that wait, as staff go through them."""

from collections.abc import Iterable, Sequence

from django.db.models import Q, QuerySet

from gamemem.models import Game
from gamemem.models.games import WORLD_SCOPE
from memoryhub.core.models import World
from npc.models import Encounter, EncounterPresence, Proposal
from npc.records import engram


def waiting_proposals(worlds: Iterable[World]) -> QuerySet[Proposal]:
    """Oldest first."""
    waiting = Proposal.objects.filter(world__in=worlds, status=Proposal.Status.WAITING)
    return waiting.select_related("game", "world").order_by("created_at", "id")


def standing_snapshots(world: World, proposals: Sequence[Proposal]) -> list[Encounter | None]:
    """`standing_snapshot` for each of them, in one query."""
    keys = [engram.checkpoint_key(engram.scope_of(world.name, own.npc, own.player)) for own in proposals]
    games = Game.scopes.filter(Q(pk__in={own.game_id for own in proposals}) | Q(name=WORLD_SCOPE), world=world)
    present = EncounterPresence.objects.filter(game__in=games, key__in=keys, until=None)
    held = {(own.game.name, own.key): own.version for own in present.select_related("game", "version")}
    return [
        held.get((proposal.game.name, key)) or held.get((WORLD_SCOPE, key))
        for proposal, key in zip(proposals, keys, strict=True)
    ]
