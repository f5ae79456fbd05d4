"""Saving NPC records. Each save replaces the whole record."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from django.utils import timezone

from gamemem.games.revisions import Change, GameRef, changing
from memoryhub.core.batches import batched
from memoryhub.core.errors import InvalidParams, StaleRevision
from memoryhub.core.identities.merges import NPC, PLAYER, ids_of, ids_of_each, main_id
from memoryhub.core.models import World
from memoryhub.core.row_writing import insert_all
from memoryhub.core.transactions import write_transaction
from npc.models import Encounter, EncounterPresence, Npc
from npc.records import engram
from npc.records.decisions import SNAPSHOTS
from npc.records.numbering import next_revision
from npc.records.reading import find_encounter, find_npc, npc_row

# For `if_revision`: whichever revision, as long as there is a record.
ANY_REVISION = -1


def ensure_npc(world: World, npc: str) -> Npc:
    """Call it inside a transaction."""
    defaults = {"checkpoint_key": engram.key_of(world.name, npc)}
    return npc_row(world, npc) or Npc.objects.get_or_create(world=world, key=npc, defaults=defaults)[0]


def check_persona(world: World, npc: str, content: Mapping[str, Any]) -> None:
    check_size(engram.scope_of(world.name, npc), content)


def ensure_npcs(world: World, npcs: Iterable[str]) -> None:
    for batch in batched(dict.fromkeys(npcs)):
        rows = [Npc(world=world, key=npc, checkpoint_key=engram.key_of(world.name, npc)) for npc in batch]
        Npc.objects.bulk_create(rows, ignore_conflicts=True)


def save_persona(world: World, npc: str, content: Mapping[str, Any], *, if_revision: int | None = None) -> Npc:
    """`content` is a valid `PublicRecord`. Without a `name` in it, the name stays."""
    return replace_record(world, main_id(world.pk, NPC, npc), content, if_revision=if_revision)


def replace_record(world: World, npc: str, content: Mapping[str, Any], *, if_revision: int | None = None) -> Npc:
    """As `save_persona`, under this very id even if it is an alias."""
    check_persona(world, npc, content)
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


def replace_records(world: World, contents: Mapping[str, Mapping[str, Any]]) -> None:
    """As `replace_record` of each, after `check_persona` and inside a transaction. New NPCs are inserted at once."""
    now = timezone.now()
    unmerged = [npc for npc, npc_ids in ids_of_each(world.pk, NPC, contents).items() if len(npc_ids) == 1]
    rows = [
        Npc(
            world=world,
            key=npc,
            checkpoint_key=engram.key_of(world.name, npc),
            revision=1,
            written_at=now,
            **contents[npc],
        )
        for npc in unmerged
    ]
    insert_all(rows, ignore_conflicts=True)
    inserted = set(world.npcs.filter(revision=1, written_at=now).values_list("key", flat=True))
    for npc, content in contents.items():
        if npc not in inserted:
            replace_record(world, npc, content)


def save_encounter(
    ref: GameRef, npc: str, player: str, content: Mapping[str, Any], *, if_revision: int | None = None
) -> Encounter:
    """`content` is a valid `ConfirmedSnapshot`. For an encounter that lasts across games, `ref` is `world_scope`."""
    with changing(ref) as change:
        decided = as_decided(change, ref.world, npc, player, content) or content
        return apply_encounter(
            change, ref.world, *main_ids_of(ref.world, npc, player), decided, if_revision=if_revision
        )


def as_decided(
    change: Change, world: World, npc: str, player: str, content: Mapping[str, Any]
) -> Mapping[str, Any] | None:
    """A snapshot that staff have corrected or rolled back, under any of these ids, stays so when it comes again."""
    if not change.game.has_decisions:
        return content
    sent = Encounter(world=world, npc=npc, player=player, **content)
    pairs = product(ids_of(world.pk, NPC, npc), ids_of(world.pk, PLAYER, player))
    keys = [engram.key_of(world.name, *pair) for pair in pairs]
    outcomes = SNAPSHOTS.as_decided(change.game, dict.fromkeys(keys, sent)).values()
    decided = next((each for each in outcomes if each is not sent), sent)
    return {name: getattr(decided, name) for name in content} if decided else None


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


def check_size(scope: engram.Scope, content: Mapping[str, Any]) -> None:
    size = len(engram.compact(engram.document(scope, content)))
    if size > engram.MAX_SUMMARY:
        problem = f"Must have at most {engram.MAX_SUMMARY} characters as compact JSON, with its scope; it has {size}."
        raise InvalidParams.of({"record": problem})


def check_revision(current: int, expected: int | None) -> None:
    if expected not in (None, current) and not (expected == ANY_REVISION and current):
        raise StaleRevision(f"The record has changed, and is now at revision {current}. Read it again.")
