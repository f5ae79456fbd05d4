"""An NPC's encounters, and staff's changes to them, which hold in every save unless they say otherwise."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from gamemem.games.past import ended_presences, rewrite_past
from gamemem.games.revisions import GameRef, changing
from gamemem.models import Game
from memoryhub.core.errors import NotFound
from memoryhub.core.models import World
from npc.models import Confirmation, Encounter, EncounterPresence
from npc.records import engram
from npc.records.corrections import WORDS, carried_back
from npc.records.services import apply_encounter, next_revision


def current_encounters(world: World) -> QuerySet[EncounterPresence]:
    present: QuerySet[EncounterPresence] = EncounterPresence.objects.filter(game__world=world, until=None)
    return present.select_related("version", "game")


def own_encounter(ref: GameRef, npc: str, player: str) -> Encounter | None:
    """The snapshot kept in this very scope, without falling back on the world's."""
    presence = current_encounters(ref.world).filter(game__name=ref.name, key=_key(ref.world, npc, player)).first()
    return presence.version if presence else None


def correct_snapshot(
    ref: GameRef, npc: str, player: str, content: Mapping[str, Any], *, if_revision: int | None, everywhere: bool
) -> Encounter:
    """`content` is a valid `ConfirmedSnapshot`."""
    with changing(ref) as change:
        before = own_encounter(ref, npc, player)
        saved = apply_encounter(change, ref.world, npc, player, content, if_revision=if_revision)
        if before and everywhere:

            def corrected(old: Encounter) -> Encounter | None:
                changes = carried_back(old.content(), before.content(), content)
                if not changes:
                    return None
                return old.successor(**changes, revision=next_revision(change.game, npc, player))

            past = _in_saves(change.game, ref.world, npc, player)
            rewrite_past(past.filter(version=before), lambda _: saved)
            rewrite_past(past.exclude(version=saved), corrected)
            # No snapshot may be empty.
            emptied = [each.id for each in past.all() if not any(getattr(each.version, name) for name in WORDS)]
            past.filter(id__in=emptied).delete()
        return saved


def go_back(ref: GameRef, npc: str, player: str, *, to: int, if_revision: int, everywhere: bool = True) -> Encounter:
    """Saves what the snapshot with the id `to` said as a new, reviewed one. The history keeps all between."""
    with changing(ref, create=False) as change:
        current = own_encounter(ref, npc, player)
        history = current.ancestry() if current else Encounter.objects.none()
        earlier = history.filter(id=to).first()
        if earlier is None:
            raise NotFound("That snapshot is not in this history.")
        first_undone = history.filter(id__gt=to).order_by("id").first()
        undone = _with_descendants(first_undone) if first_undone and everywhere else set()
        content = {**earlier.content(), "confirmation": Confirmation.REVIEWED.value}
        saved = apply_encounter(change, ref.world, npc, player, content, if_revision=if_revision)
        rewrite_past(_in_saves(change.game, ref.world, npc, player), lambda old: saved if old.id in undone else None)
        return saved


def _with_descendants(encounter: Encounter) -> set[int]:
    found = {encounter.id}
    later = Encounter.objects.filter(lineage=encounter.lineage, id__gt=encounter.id).order_by("id")
    for own_id, previous_id in later.values_list("id", "previous_id"):
        if previous_id in found:
            found.add(own_id)
    return found


def _in_saves(game: Game, world: World, npc: str, player: str) -> QuerySet[EncounterPresence]:
    return ended_presences(EncounterPresence, game).filter(key=_key(world, npc, player))


def _key(world: World, npc: str, player: str) -> str:
    return engram.checkpoint_key(engram.scope_of(world.name, npc, player))
