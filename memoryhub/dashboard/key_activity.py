"""Puts what keys and commands do into Activity."""

from collections.abc import Mapping
from typing import Any

from gamemem.games.revisions import GameRef
from memoryhub.core.activity import COMMAND_LINE, name_of
from memoryhub.core.models import ApiKey, World
from memoryhub.dashboard import audit
from memoryhub.dashboard.audit import Subject


def record_act(key: ApiKey, world: World, did: str, ids: Mapping[str, str], **_: Any) -> None:
    note = ""
    if "proposal" in ids:
        # Every command loads this module, and few need the services.
        from npc.proposals.services import get_proposal

        proposal = get_proposal(world, ids["proposal"])
        subject, note = audit.proposal_subject(proposal), proposal.reason
    else:
        subject = _subject(world, ids)
    audit.record(world, name_of(key), did, subject, note, by_key=True)


def record_command(key: ApiKey, did: str, **_: Any) -> None:
    audit.record_change_of_key(COMMAND_LINE, did, key)


def _subject(world: World, ids: Mapping[str, str]) -> Subject:
    game = ids.get("game", "")
    if "memory" in ids:
        from gamemem.journal.services import find_memories  # as in `record_act`

        presence = find_memories(GameRef(world, game).find(), [ids["memory"]]).get(ids["memory"])
        return audit.memory_subject(game, presence) if presence else audit.game_subject(game)
    if "npc" in ids:
        npc = ids["npc"]
        return audit.encounter_subject(game, npc, ids["player"]) if "player" in ids else audit.subject_in("npcs", npc)
    if "player" in ids:
        return audit.player_subject(ids["player"])
    if "group" in ids:
        return audit.group_subject(game, ids["group"])
    if "entry" in ids:
        return audit.subject_in("lore", ids["entry"])
    return audit.game_subject(game) if game else Subject()
