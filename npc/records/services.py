"""Saving NPC records. Each save replaces the whole record."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Max, Q
from django.utils import timezone

from gamemem.games.revisions import Change, GameRef, changing
from gamemem.models import Game
from gamemem.models.games import WORLD_SCOPE
from memoryhub.core.errors import InvalidParams, StaleRevision
from memoryhub.core.identities.merges import NPC, PLAYER, main_id
from memoryhub.core.models import World
from memoryhub.core.transactions import write_transaction
from npc.models import Encounter, EncounterPresence, Npc
from npc.records import engram
from npc.records.reading import find_encounter, find_npc, npc_row

# For `if_revision`: whichever revision, as long as there is a record.
ANY_REVISION = -1


def ensure_npc(world: World, npc: str) -> Npc:
    """Call it inside a transaction."""
    key = engram.checkpoint_key(engram.scope_of(world.name, npc))
    return npc_row(world, npc) or Npc.objects.get_or_create(world=world, key=npc, defaults={"checkpoint_key": key})[0]


def save_persona(world: World, npc: str, content: Mapping[str, Any], *, if_revision: int | None = None) -> Npc:
    """`content` is a valid `PublicRecord`. Without a `name` in it, the name stays."""
    return replace_record(world, main_id(world.pk, NPC, npc), content, if_revision=if_revision)


def replace_record(world: World, npc: str, content: Mapping[str, Any], *, if_revision: int | None = None) -> Npc:
    """As `save_persona`, under this very id even if it is an alias."""
    check_size(engram.scope_of(world.name, npc), content)
    with write_transaction():
        record = Npc.objects.select_for_update().get(pk=ensure_npc(world, npc).pk)
        if not record.revision and (standing := find_npc(world, npc)):
            record.name, record.revision = standing.name, standing.revision
        check_revision(record.revision, if_revision)
        for name, value in content.items():
            setattr(record, name, value)
        record.revision += 1
        record.written_at = timezone.now()
        record.save()
    return record


def save_encounter(
    ref: GameRef, npc: str, player: str, content: Mapping[str, Any], *, if_revision: int | None = None
) -> Encounter:
    """`content` is a valid `ConfirmedSnapshot`. For an encounter that lasts across games, `ref` is `world_scope`."""
    with changing(ref) as change:
        return apply_encounter(
            change, ref.world, *main_ids_of(ref.world, npc, player), content, if_revision=if_revision
        )


def main_ids_of(world: World, npc: str, player: str) -> tuple[str, str]:
    return main_id(world.pk, NPC, npc), main_id(world.pk, PLAYER, player)


def apply_encounter(
    change: Change, world: World, npc: str, player: str, content: Mapping[str, Any], *, if_revision: int | None = None
) -> Encounter:
    """Under these very ids, even if one is an alias."""
    scope = engram.scope_of(world.name, npc, player)
    check_size(scope, content)
    ensure_npc(world, npc)
    key = engram.checkpoint_key(scope)
    presence = EncounterPresence.objects.now(change.game).filter(key=key).select_related("version").first()
    standing = presence.version if presence else find_encounter(world, change.game, npc, player)
    latest = standing.revision if standing else 0
    check_revision(latest, if_revision)
    revision = max(latest + 1, next_revision(change.game, npc, player))
    if presence:
        encounter: Encounter = presence.version.successor(revision=revision, **content)
        change.replace(presence, encounter)
    else:
        encounter = Encounter(world=world, npc=npc, player=player, revision=revision, **content)
        change.append(EncounterPresence, {key: encounter})
    return encounter


def next_revision(game: Game, npc: str, player: str) -> int:
    """A number must not come again for another snapshot, or a writer who still holds it would pass the check.

    A restore or a removal can put the world's snapshot in a game's place, so those two share their numbers.
    """
    given = Encounter.objects.filter(world=game.world_id, npc=npc, player=player)
    if game.name != WORLD_SCOPE:
        given = given.filter(Q(presences__game=game) | Q(presences__game__name=WORLD_SCOPE) | Q(presences=None))
    return int(given.aggregate(most=Max("revision", default=0))["most"]) + 1


def check_size(scope: engram.Scope, content: Mapping[str, Any]) -> None:
    size = len(engram.compact(engram.document(scope, content)))
    if size > engram.MAX_SUMMARY:
        problem = f"Must have at most {engram.MAX_SUMMARY} characters as compact JSON, with its scope; it has {size}."
        raise InvalidParams.of({"record": problem})


def check_revision(current: int, expected: int | None) -> None:
    if expected not in (None, current) and not (expected == ANY_REVISION and current):
        raise StaleRevision(f"The record has changed, and is now at revision {current}. Read it again.")
