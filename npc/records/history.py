"""An NPC's encounters, and the way back to an earlier snapshot."""

from django.db.models import QuerySet

from gamemem.games.revisions import GameRef, changing
from memoryhub.core.errors import NotFound
from memoryhub.core.models import World
from npc.models import Confirmation, Encounter, EncounterPresence
from npc.records import engram
from npc.records.services import apply_encounter


def current_encounters(world: World) -> QuerySet[EncounterPresence]:
    present: QuerySet[EncounterPresence] = EncounterPresence.objects.filter(game__world=world, until=None)
    return present.select_related("version", "game")


def own_encounter(ref: GameRef, npc: str, player: str) -> Encounter:
    """The snapshot kept in this very scope, without falling back on the world's."""
    key = engram.checkpoint_key(engram.scope_of(ref.world.name, npc, player))
    presence = current_encounters(ref.world).filter(game__name=ref.name, key=key).first()
    if presence is None:
        raise NotFound(f"{npc} holds no snapshot of {player} here.")
    return presence.version


def go_back(ref: GameRef, npc: str, player: str, *, to: int, if_revision: int) -> Encounter:
    """Saves what the snapshot with the id `to` said as a new, reviewed one. The history keeps all between."""
    with changing(ref, create=False) as change:
        earlier = own_encounter(ref, npc, player).ancestry().filter(id=to).first()
        if earlier is None:
            raise NotFound("That snapshot is not in this history.")
        content = {**earlier.content(), "confirmation": Confirmation.REVIEWED.value}
        return apply_encounter(change, ref.world, npc, player, content, if_revision=if_revision)
