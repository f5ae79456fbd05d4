import pytest

from memoryhub.core.errors import Conflict, StaleRevision
from npc.models import Proposal
from npc.proposals import services


def propose(api, relationship, player="ann"):
    return api.encounter("mara", player, confirmation="proposed", relationship=relationship)["proposal"]


def status(api, proposal):
    return api.get(f"proposals/{proposal}")["status"]


def test_the_current_snapshot_stays_until_staff_approve(api, outsider):
    api.encounter("mara", "ann", relationship="A stranger.")
    proposal = propose(api, "A friend.")
    assert (status(api, proposal), api.snapshot("mara", "ann")["relationship"]) == ("waiting", "A stranger.")
    outsider.refusal(404, "GET", f"proposals/{proposal}")
    services.approve(Proposal.objects.get(), by="reviewer")
    snapshot = api.snapshot("mara", "ann")
    assert (status(api, proposal), snapshot["relationship"], snapshot["confirmation"]) == (
        "approved",
        "A friend.",
        "reviewed",
    )
    assert propose(api, "A friend.") == proposal


def test_a_resend_changes_nothing_and_a_newer_proposal_supersedes(api):
    first, other_player = propose(api, "A friend."), propose(api, "A friend.", player="bob")
    assert propose(api, "A friend.") == first
    second = propose(api, "A foe.")
    assert [status(api, each) for each in (first, second, other_player)] == ["superseded", "waiting", "waiting"]
    with pytest.raises(Conflict):
        services.approve(Proposal.objects.get(id=first), by="reviewer")
    assert propose(api, "A friend.") == first
    assert [status(api, each) for each in (first, second)] == ["waiting", "superseded"]


def test_a_rejection_gives_its_reason_and_saves_nothing(api):
    proposal = propose(api, "A duke.")
    services.reject(Proposal.objects.get(), by="reviewer", reason="Never happened.")
    assert api.get(f"proposals/{proposal}").items() >= {"status": "rejected", "reason": "Never happened."}.items()
    assert api.snapshot("mara", "ann") is None


def test_an_overtaken_proposal_is_approved_only_by_a_reviewer_who_saw_the_newer_snapshot(api):
    proposal = propose(api, "A friend.")
    api.encounter("mara", "ann", relationship="A thief.")
    row = Proposal.objects.get()
    with pytest.raises(StaleRevision):
        services.approve(row, by="reviewer")
    assert status(api, proposal) == "waiting"
    services.approve(row, by="reviewer", despite=services.standing_snapshot(row).id)
    assert api.snapshot("mara", "ann")["relationship"] == "A friend."
