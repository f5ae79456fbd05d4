"""What a restore does to proposals: each is again as it was when the save was made. A rejection stands."""

from datetime import datetime
from typing import Any

from django.db.models import Q
from django.utils import timezone

from gamemem.models import Save
from npc.models import Proposal

Status = Proposal.Status


def undo_proposals(save: Save) -> None:
    """One made after the save never comes back, but may be sent afresh."""
    not_undone = save.game.proposals.exclude(first_sent="").exclude(status=Status.REJECTED)
    made_since = not_undone.filter(position__gt=save.last_position)
    made_since.filter(status=Status.WAITING).update(status=Status.SUPERSEDED, decided_at=timezone.now())
    made_since.update(first_sent="")
    for proposal in not_undone.filter(Q(decided_at__gt=save.saved_at) | Q(earlier_decisions__isnull=False)):
        if proposal.status != Status.WAITING and _decided_since(proposal) <= save.saved_at:
            continue
        decision = _decision_at(proposal, save.saved_at)
        reopen(proposal)
        if decision:
            proposal.status, proposal.decided_by = decision["status"], decision["by"]
            proposal.decided_at, proposal.resumed_at = datetime.fromisoformat(decision["at"]), timezone.now()
        proposal.save()


def reopen(proposal: Proposal) -> None:
    """Not yet saved. Its decision is kept for the saves that were made while it held."""
    if proposal.status != Status.WAITING:
        since = _decided_since(proposal)
        times = {"at": proposal.decided_at or since, "since": since, "until": timezone.now()}
        ended = {"status": proposal.status, "by": proposal.decided_by, **{k: t.isoformat() for k, t in times.items()}}
        proposal.earlier_decisions = [*(proposal.earlier_decisions or ()), ended]
    proposal.status, proposal.decided_by, proposal.decided_at, proposal.resumed_at = Status.WAITING, "", None, None


def _decided_since(proposal: Proposal) -> datetime:
    return proposal.resumed_at or proposal.decided_at or proposal.created_at


def _decision_at(proposal: Proposal, time: datetime) -> Any:
    for decision in proposal.earlier_decisions or ():
        if datetime.fromisoformat(decision["since"]) <= time < datetime.fromisoformat(decision["until"]):
            return decision
    return None
