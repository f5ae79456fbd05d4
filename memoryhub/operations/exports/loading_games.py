"""The part of an export that belongs to its games, beside their journals."""

import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.utils import timezone

from gamemem.bank.entry import GameMemory
from gamemem.games.revisions import Change, GameRef, changing
from gamemem.models.games import WORLD_SCOPE
from memoryhub.core.errors import Conflict
from memoryhub.core.models import World
from memoryhub.operations.exports.records import masked
from memoryhub.operations.imports.banks import import_bank
from memoryhub.operations.imports.reports import KEPT_EDIT, Report
from npc.models import SNAPSHOT_FIELDS, Encounter, EncounterPresence, Proposal
from npc.records import engram
from npc.records.reading import find_encounter
from npc.records.services import apply_encounter, ensure_npc

Fields = dict[str, Any]

WAITING = Proposal.Status.WAITING
DECISION = ("status", "decided_at", "decided_by", "reason")
# The id of no snapshot, so that a proposal which names it counts as overtaken.
NO_SNAPSHOT = 0


def add_games(world: World, games: Sequence[Fields]) -> None:
    for fields in games:
        # In a new game, a memory's position is its number.
        kept = {"timeline": fields["timeline"], "created_at": fields["created_at"]}
        world.games.get_or_create(name=fields["id"], defaults={**kept, "distilled_through": fields["distilled"]})


def load(world: World, records: Mapping[str, Sequence[Fields]], report: Report) -> None:
    for game, entries in _grouped(records["bank"], "game").items():
        tiers = {tier: list(map(GameMemory.from_dict, rows)) for tier, rows in _grouped(entries, "tier").items()}
        import_bank(world, game, tiers, report, whole=True)
    for kind, load_one in (("encounter", _load_encounter), ("proposal", _load_proposal)):
        for game, rows in _grouped(records[kind], "game").items():
            with changing(GameRef(world, game)) as change:
                for fields in rows:
                    load_one(world, change, fields, report)


def _grouped(rows: Sequence[Fields], name: str) -> dict[str, list[Fields]]:
    groups = defaultdict(list)
    for fields in rows:
        groups[fields.get(name, WORLD_SCOPE)].append(fields)
    return groups


def _load_encounter(world: World, change: Change, fields: Fields, report: Report) -> None:
    npc, player = fields["npc"], fields["player"]
    key = engram.checkpoint_key(engram.scope_of(world.name, npc, player))
    content = {name: fields[name] for name in engram.PLAYER_FIELDS}
    ours = EncounterPresence.objects.now(change.game).filter(key=key).select_related("version").first()
    if ours and content == {name: getattr(ours.version, name) for name in content}:
        return
    if ours and ours.version.written_at >= fields["written_at"]:
        report.skip(f"an encounter of {npc}", KEPT_EDIT)
        return
    saved = apply_encounter(change, world, npc, player, content)
    revision = max(saved.revision, fields["revision"]) if ours else fields["revision"]
    Encounter.objects.filter(pk=saved.pk).update(revision=revision, written_at=fields["written_at"])
    report.encounters += not ours
    report.updated += bool(ours)


def _load_proposal(world: World, change: Change, fields: Fields, report: Report) -> None:
    game, npc, player = change.game, fields["npc"], fields["player"]
    proposal_id = masked(uuid.UUID(fields["id"]), world.name)
    decision = {name: fields.get(name) for name in DECISION}
    if ours := Proposal.objects.filter(pk=proposal_id).first():
        if ours.game_id != game.pk:
            raise Conflict("A proposal of the export has the id of one in another game.")
        if ours.status == WAITING != fields["status"]:
            report.updated += game.proposals.filter(pk=ours.pk).update(**decision)
        return
    if fields["status"] == WAITING:
        superseded = {"status": Proposal.Status.SUPERSEDED, "decided_at": timezone.now()}
        rivals = game.proposals.filter(npc=npc, player=player, status=WAITING)
        rivals.filter(created_at__lte=fields["created_at"]).update(**superseded)
        decision.update(superseded if rivals.exists() else {})
    ensure_npc(world, npc)
    standing = find_encounter(world, game, npc, player)
    game.last_position += 1
    game.save(update_fields=["last_position"])
    game.proposals.create(
        id=proposal_id,
        world=world,
        position=game.last_position,
        replaces=NO_SNAPSHOT if fields["overtaken"] else standing.id if standing else None,
        **{name: fields[name] for name in ("npc", "player", "first_sent", "created_at", *SNAPSHOT_FIELDS)},
        **decision,
    )
    report.proposals += 1
