from datetime import datetime
from typing import Literal, TypedDict, cast
from uuid import UUID

from rest_framework.views import APIView

from memoryhub.core.api.endpoints import Call, endpoint
from memoryhub.core.errors import NotFound
from npc.models import Proposal


class ProposalReply(TypedDict):
    id: str
    status: Literal["waiting", "approved", "rejected", "superseded"]
    game: str | None
    npc: str
    player: str
    event_id: str
    relationship: str
    observations: list[str]
    player_claims: list[str]
    handoff: str
    reason: str
    created_at: datetime
    decided_at: datetime | None


def present(proposal: Proposal) -> ProposalReply:
    own = ("status", "npc", "player", "reason", "created_at", "decided_at")
    reply = {"id": str(proposal.id), "game": proposal.game.name or None, **proposal.content()}
    return cast(ProposalReply, reply | {name: getattr(proposal, name) for name in own})


class ProposalView(APIView):
    @endpoint("Read a proposal and its status", replies={200: ProposalReply})
    def get(self, call: Call) -> ProposalReply:
        try:
            return present(call.world.proposals.select_related("game").get(id=UUID(call.ids["proposal"])))
        except (ValueError, Proposal.DoesNotExist):
            raise NotFound(f"There is no proposal {call.ids['proposal']!r} in this world.") from None
