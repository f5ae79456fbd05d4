"""The checkpoint protocol, spoken as Engram's client speaks it."""

import hashlib
import json

import pytest

URL = "/v1/checkpoints"
PLAYER_RECORD = {
    "schema": "engram.npc.v1",
    "record": "player",
    "scope": {"world_id": "harbour", "npc_id": "mara", "player_id": "ann"},
    "confirmation": "game_confirmed",
    "event_id": "e1",
    "relationship": "Друг.",
    "observations": [],
    "player_claims": ["Is a duke."],
    "handoff": "",
}


def key_of(npc, player=None):
    named = json.dumps(
        ["engram.npc.v1", "harbour", npc, "player" if player else "public", player], separators=(",", ":")
    )
    return "npc-" + hashlib.sha256(named.encode()).hexdigest()[:60]


def note(key, summary, **lists):
    return {"world": "harbour", "kind": "note", "key": key, "summary": summary, **lists}


def read(api, key, kind="note"):
    return api.get(f"{URL}?world=harbour&kind={kind}&key={key}")


def test_a_record_saved_through_the_bridge_is_the_apis_record(api):
    key = key_of("mara", "ann")
    assert read(api, key) == {"found": False, "checkpoints": []}
    reply = api.send("POST", URL, note(key, json.dumps(PLAYER_RECORD)))
    assert (reply.status_code, reply.json()) == (200, {"status": "saved", "task": f"game:harbour:note:{key}"})
    assert api.snapshot("mara", "ann").items() >= PLAYER_RECORD.items()
    assert json.loads(read(api, key)["checkpoints"][0]["summary"]) == PLAYER_RECORD
    assert read(api, key_of("mara"))["found"] is read(api, key, "rule")["found"] is False


def test_a_record_saved_through_the_api_has_exactly_engrams_keys_and_keeps_its_name(api):
    api.persona("mara", "Keeps the harbour.", name="Mara")
    summary = read(api, key_of("mara"))["checkpoints"][0]["summary"]
    assert json.loads(summary) == {
        "schema": "engram.npc.v1",
        "record": "public",
        "scope": {"world_id": "harbour", "npc_id": "mara", "player_id": None},
        "confirmation": "reviewed",
        "persona": "Keeps the harbour.",
        "lore": [],
    }
    api.call("POST", URL, note(key_of("mara"), summary.replace("Keeps", "Left")))
    assert api.get("npcs/mara").items() >= {"persona": "Left the harbour.", "name": "Mara"}.items()


@pytest.mark.parametrize(
    "summary",
    [
        "not JSON",
        "[]",
        '{"schema": 1, "schema": 2}',
        json.dumps({**PLAYER_RECORD, "extra": 1}),
        json.dumps({**PLAYER_RECORD, "handoff": None}),
        json.dumps({**PLAYER_RECORD, "record": "public"}),
        json.dumps({**PLAYER_RECORD, "confirmation": "proposed"}),
        json.dumps({**PLAYER_RECORD, "relationship": "x" * 241}),
        json.dumps({**PLAYER_RECORD, "scope": {**PLAYER_RECORD["scope"], "player_id": "bob"}}),
        json.dumps({**PLAYER_RECORD, "scope": {**PLAYER_RECORD["scope"], "world_id": "elsewhere"}}),
    ],
    ids=range(10),
)
def test_a_summary_that_does_not_fit_its_key_or_the_bounds_is_400(api, summary):
    assert "summary" in api.refusal(400, "POST", URL, note(key_of("mara", "ann"), summary))["fields"]
    assert api.listed("npcs") == []


def test_any_other_checkpoint_is_returned_as_it_came(api):
    api.call("POST", URL, note("npc-plans", "Old.", blockers=["Rain."]))
    api.call("POST", URL, note("npc-plans", " Build\nthe wall. ", decisions=["Stone.", "", " "]))
    stored = {"summary": " Build\nthe wall. ", "decisions": ["Stone.", "", " "], "next_steps": [], "blockers": []}
    assert read(api, "npc-plans") == {"found": True, "checkpoints": [{"task": "game:harbour:note:npc-plans", **stored}]}


@pytest.mark.parametrize(
    ("field", "make", "limit"),
    [
        ("key", lambda n: "k" * n, 64),
        ("summary", lambda n: "x" * n, 4000),
        ("decisions", lambda n: ["x"] * n, 8),
        ("blockers", lambda n: ["x" * n], 500),
    ],
)
def test_each_bound_of_a_checkpoint_holds(api, field, make, limit):
    api.call("POST", URL, {**note("plans", "Build."), field: make(limit)})
    assert str(limit) in api.refusal(400, "POST", URL, {**note("plans", "Build."), field: make(limit + 1)})["message"]


def test_a_request_may_have_16384_bytes(api):
    content, headers = json.dumps(note("plans", "Build.")).encode(), {"Content-Type": "application/json"}
    api.call("POST", URL, content=content.ljust(16_384), headers=headers)
    api.refusal(413, "POST", URL, content=content.ljust(16_385), headers=headers)


def test_the_bridge_keeps_to_the_keys_worlds_and_access(api, outsider, new_api):
    assert api.http.get(f"{URL}?world=harbour&kind=note&key=plans").status_code == 401
    outsider.refusal(403, "GET", f"{URL}?world=harbour&kind=note&key=plans")
    outsider.refusal(403, "POST", URL, note("plans", "Build."))
    new_api("harbour", read_only=True).refusal(403, "POST", URL, note("plans", "Build."))
