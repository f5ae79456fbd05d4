import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from npc.models import Encounter

PUBLIC, PLAYER = "npcs/mara", "npcs/mara/players/ann"
VALID = {
    PUBLIC: {"persona": "Keeps the harbour.", "confirmation": "reviewed"},
    PLAYER: {"event_id": "e1", "confirmation": "game_confirmed", "relationship": "A stranger."},
}


def test_a_context_has_both_records_and_null_for_a_missing_one(api):
    empty = api.get("npcs/mara/context?player=ann")
    assert (empty["public_reference"], empty["player_reference"]) == (None, None)
    assert empty["scope"] == {"world_id": "harbour", "npc_id": "mara", "player_id": "ann"}
    assert "unverified" in empty["boundary"]

    encounter = api.encounter("mara", "ann", observations=[" Paid. "], player_claims=["Is a duke."])
    assert (encounter["observations"], encounter["player_claims"], encounter["handoff"]) == (
        ["Paid."],
        ["Is a duke."],
        "",
    )
    assert api.get("npcs/mara/context?player=ann") == {**empty, "player_reference": encounter}
    public = api.persona("mara", " Keeps the harbour.\n", name="Mara")
    assert (public["persona"], public["lore"], public["revision"]) == ("Keeps the harbour.", [], 1)
    assert api.get("npcs/mara/context?player=bob")["public_reference"] == api.get(PUBLIC) == public
    assert [(npc["id"], npc["name"]) for npc in api.listed("npcs")] == [("mara", "Mara")]


@pytest.mark.parametrize(
    ("path", "field", "make", "limit"),
    [
        (PUBLIC, "persona", lambda n: "語" * n, 700),
        (PUBLIC, "lore", lambda n: ["x"] * n, 6),
        (PUBLIC, "lore", lambda n: ["語" * n], 250),
        (PUBLIC, "name", lambda n: "x" * n, 200),
        (PLAYER, "event_id", lambda n: "x" * n, 128),
        (PLAYER, "relationship", lambda n: "😀" * n, 240),
        (PLAYER, "observations", lambda n: ["x"] * n, 4),
        (PLAYER, "observations", lambda n: ["語" * n], 200),
        (PLAYER, "player_claims", lambda n: ["x"] * n, 4),
        (PLAYER, "player_claims", lambda n: ["語" * n], 200),
        (PLAYER, "handoff", lambda n: "語" * n, 300),
    ],
)
def test_each_bound_holds_at_its_limit_and_one_past_it_leaves_the_record_whole(api, path, field, make, limit):
    saved = api.put(path, **{**VALID[path], field: make(limit)})
    assert saved[field] == make(limit)
    message = api.refusal(400, "PUT", path, {**VALID[path], field: make(limit + 1)})["message"]
    assert (field in message, str(limit) in message, api.get(path)) == (True, True, saved)


def test_a_snapshot_may_have_4000_characters_as_compact_json(api):
    body = {**VALID[PLAYER], "observations": ['"' * 200] * 4, "player_claims": ['"' * 200] * 4, "handoff": '"' * 200}
    record = api.put(PLAYER, **body)
    del record["revision"], record["written_at"]
    spare = 4000 - len(json.dumps(record, separators=(",", ":")))
    saved = api.put(PLAYER, **{**body, "relationship": body["relationship"] + "x" * spare})
    error = api.refusal(400, "PUT", PLAYER, {**body, "relationship": body["relationship"] + "x" * (spare + 1)})
    assert ("4000" in error["message"], api.get(PLAYER)) == (True, saved)


@pytest.mark.parametrize(
    ("path", "change", "named"),
    [
        (PUBLIC, {"confirmation": None}, "confirmation"),
        (PUBLIC, {"confirmation": "proposed"}, "confirmation"),
        (PUBLIC, {"lore": ["Fine.", " "]}, "lore[1]"),
        (PLAYER, {"relationship": " "}, "at least one of relationship"),
        (PLAYER, {"confirmation": "trust me"}, "confirmation"),
    ],
)
def test_an_incomplete_record_is_refused(api, path, change, named):
    assert named in api.refusal(400, "PUT", path, {**VALID[path], **change})["message"]
    assert api.listed("npcs") == []


def test_a_save_replaces_the_whole_snapshot_and_history_has_the_earlier_ones(api):
    api.encounter("mara", "ann", event_id="e1", observations=["Paid."])
    api.encounter("mara", "ann", event_id="e2", handoff="Ask.")
    latest = api.encounter("mara", "ann", event_id="e3", relationship="A friend.")
    assert (latest["observations"], latest["handoff"], latest["revision"]) == ([], "", 3)
    assert [earlier["event_id"] for earlier in api.listed(f"{PLAYER}/history")] == ["e2", "e1"]
    assert api.listed("npcs/mara/players/bob/history") == api.listed("games") == []


@pytest.mark.parametrize("path", [PUBLIC, PLAYER])
def test_if_match_with_an_older_revision_is_412(api, path):
    api.refusal(412, "PUT", path, VALID[path], headers={"If-Match": "*"})
    etag = api.send("PUT", path, VALID[path]).headers["ETag"]
    assert api.call("PUT", path, VALID[path], headers={"If-Match": etag})["revision"] == 2
    assert api.refusal(412, "PUT", path, VALID[path], headers={"If-Match": etag})["code"] == "stale_revision"
    api.refusal(400, "PUT", path, VALID[path], headers={"If-Match": "latest"})
    assert api.call("PUT", path, VALID[path], headers={"If-Match": "2"})["revision"] == 3


def test_a_games_snapshot_stands_in_front_of_the_worlds(api):
    api.encounter("mara", "ann", relationship="Met long ago.")
    assert api.snapshot("mara", "ann", "quest")["relationship"] == "Met long ago."
    api.encounter("mara", "ann", "quest", relationship="Met in this game.")
    seen = [api.snapshot("mara", "ann", game)["relationship"] for game in ("quest", "sequel", None)]
    assert seen == ["Met in this game.", "Met long ago.", "Met long ago."]
    api.delete("games/quest")
    assert api.snapshot("mara", "ann", "quest")["relationship"] == "Met long ago."


def test_two_guards_of_one_name_keep_their_memories_apart(api):
    for guard in ("guard.east", "guard.west"):
        api.persona(guard, "Stands watch.", name="Town Guard")
        api.encounter(guard, "ann", observations=[f"Bribed {guard}."])
        api.write("quest", {"text": f"A thief passed {guard}.", "speaker": "Town Guard", "witnesses": [guard]})
    text = api.context("quest", "Seen a thief?", npc="guard.east", player="ann")["text"]
    assert (text.count("guard.east"), text.count("guard.west")) == (2, 0)


def test_a_stored_record_that_is_invalid_is_an_error_and_not_context(api):
    api.encounter("mara", "ann", observations=["Paid."])
    Encounter.objects.update(observations=["private " * 100])
    for method, path, body in (
        ("GET", "npcs/mara/context?player=ann", None),
        ("POST", "games/quest/context", {"npc": "mara", "player": "ann", "queries": ["hello"]}),
    ):
        assert "private" not in api.refusal(503, method, path, body)["message"]


def test_concurrent_saves_lose_nothing_and_only_one_passes_a_revision_check(live):
    def checked(number):
        return live.send("PUT", PLAYER, {**VALID[PLAYER], "event_id": f"c{number}"}, headers={"If-Match": "16"})

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(lambda n: live.encounter("mara", "ann", event_id=f"e{n}", handoff="Ask."), range(16)))
        assert sorted(reply.status_code for reply in threads.map(checked, range(8))) == [200] + [412] * 7
        revisions = threads.map(lambda _: live.persona("osric", "A smith.")["revision"], range(16))
        assert sorted(revisions) == list(range(1, 17))
    assert {earlier["event_id"] for earlier in live.listed(f"{PLAYER}/history")} == {f"e{n}" for n in range(16)}
