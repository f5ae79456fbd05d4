"""The ids that a form offers, so that they are picked and not typed."""

from typing import Any

from django.db.models import Q

from feedback.models import Feedback
from gamemem.models import Game, Group, Memory
from memoryhub.core.errors import InvalidParams
from memoryhub.core.models import World
from npc.models import Encounter

MOST_SUGGESTED = 500


def npc_ids(world: World) -> list[str]:
    """Those that have a record, have met a player, or are in a group."""
    found = set(world.npcs.order_by("key").values_list("key", flat=True)[:MOST_SUGGESTED])
    groups = Group.objects.filter(world=world).order_by("-id").values_list("members", flat=True)
    return sorted(found.union(*groups[:MOST_SUGGESTED]))[:MOST_SUGGESTED]


def game_names(world: World) -> list[str]:
    """Newest first."""
    return list(Game.objects.filter(world=world).order_by("-id").values_list("name", flat=True)[:MOST_SUGGESTED])


def player_ids(world: World) -> list[str]:
    """Those who have lately written something, or met an NPC."""
    authors = Memory.objects.filter(world=world, author__isnull=False).order_by("-id").values_list("author", flat=True)
    met = Encounter.objects.filter(world=world).order_by("-id").values_list("player", flat=True)
    return sorted({*map(str, authors[:MOST_SUGGESTED]), *met[:MOST_SUGGESTED]})[:MOST_SUGGESTED]


def players_like(world: World, player: str) -> list[str]:
    """Other ids, which differ from this one only in case."""
    columns: list[tuple[Any, str]] = [
        (Memory, "author"),
        (Memory, "player"),
        (Encounter, "player"),
        (Feedback, "player"),
    ]
    found = set()
    for model, field in columns:
        alike = model.objects.filter(world=world, **{f"{field}__isnull": False, f"{field}__iexact": player})
        found.update(alike.values_list(field, flat=True).distinct())
    return sorted(found - {player})


def refuse_misspelt_npc(world: World, field: str, npc: str | None) -> None:
    """An NPC needs no record, so an unknown id is refused only if it is another's name, or its id in another case."""
    known = npc_ids(world) if npc else []
    if not npc or npc in known or world.npcs.filter(key=npc).exists():
        return
    named = world.npcs.filter(Q(key__iexact=npc) | Q(name__iexact=npc)).values_list("key", flat=True)[:1]
    if meant := [*named, *(each for each in known if each.lower() == npc.lower())]:
        raise InvalidParams.of({field: f"No NPC has the id {npc}. Did you mean {meant[0]}?"})
