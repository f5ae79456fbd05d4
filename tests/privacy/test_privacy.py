import json
import sqlite3
from contextlib import closing, suppress

import pytest
from django.db import connection

from memoryhub.core.models import World
from memoryhub.dashboard import audit
from memoryhub.dashboard.models import AuditEntry
from tests.support.api import recalled
from tests.support.jobs import run_jobs

ANN, WORDS = "ann-4711", "zanzibar"


def leave_traces(api):
    """Puts the player's words in every place that can hold them."""
    api.write("quest", *({"text": f"Bob's line {n}. " * (n % 9 + 1), "player": "bob"} for n in range(40)))
    api.write(
        "quest", {"id": "own", "text": f"{WORDS} draft"}, {"id": "shared", "text": f"{WORDS} aloud", "author": ANN}
    )
    api.patch("games/quest/memories/own", text=f"{WORDS} whispered", player=ANN)
    api.encounter("mara", ANN, "quest", player_claims=[f"{WORDS} saved"])
    api.save("quest", "chapter")
    api.post("games/quest/fork", target="branch")
    api.delete("games/quest/memories/shared")
    api.encounter("mara", ANN, player_claims=[f"{WORDS} earlier"])
    api.encounter("mara", ANN, player_claims=[f"{WORDS} later"])
    api.encounter("mara", ANN, confirmation="proposed", player_claims=[f"{WORDS} proposed"])
    api.encounter("mara", "bob", relationship="A friend.")
    decision = {"conflict_title": f"{WORDS} decided", "route_taken": "talk", "total_reward": 3, "episode_id": "e1"}
    api.post("trajectories", **decision, player=ANN)
    api.post("feedback", episode_id="e1", overall_effectiveness=7, unexpected_effects=f"{WORDS} reported", player=ANN)


def test_an_export_has_all_that_names_the_player_and_nothing_of_others(api, outsider):
    leave_traces(api)
    export = api.get(f"players/{ANN}/export")
    for ending in ("draft", "aloud", "whispered", "saved", "earlier", "later", "proposed", "decided", "reported"):
        assert f"{WORDS} {ending}" in json.dumps(export)
    assert "Bob" not in json.dumps(export)
    assert WORDS not in json.dumps(outsider.get(f"players/{ANN}/export"))


@pytest.mark.django_db(transaction=True)  # SQLite cannot be scrubbed inside a transaction
def test_erasure_reaches_saves_forks_and_history_and_spares_everyone_else(api, outsider):
    leave_traces(api)
    audit.record(World.objects.get(name=api.world), "reviewer", "rejected", audit.Subject(ANN, player=ANN), note=WORDS)
    outsider.write("quest", {"text": f"{WORDS} elsewhere", "player": ANN})
    everything = {"npc": "*", "player": "*", "limit": 100}
    assert len(recalled(api.recall("quest", WORDS, **everything))) == 41
    job = api.delete(f"players/{ANN}")["job"]
    run_jobs()
    assert len(recalled(api.recall("quest", WORDS, **everything))) == 40
    api.restore("quest", "chapter")
    for game in ("quest", "branch"):
        assert len(recalled(api.recall(game, WORDS, **everything))) == api.get(f"games/{game}")["memories"] == 40
        assert api.snapshot("mara", ANN, game) is None
    assert AuditEntry.objects.get(action="rejected").subject == "(erased)"
    assert ANN not in str(list(AuditEntry.objects.values()))
    api.refusal(404, "GET", "games/quest/memories/own/history")
    assert WORDS not in json.dumps([api.get(f"players/{ANN}/export"), api.get(f"jobs/{job}")])
    assert (api.snapshot("mara", "bob")["relationship"], len(outsider.journal("quest"))) == ("A friend.", 1)


def test_after_erasure_the_data_folders_bytes_hold_neither_their_words_nor_their_id(server, live):
    def files_holding(text):
        files = [file for file in server.data.rglob("*") if file.is_file() and "broker" not in file.parts]
        found = []
        for file in [*files, server.folder / "serve.log"]:
            with suppress(FileNotFoundError):  # Chroma's journal comes and goes.
                found += [file.name] if text.encode() in file.read_bytes() else []
        return found

    leave_traces(live)
    live.wait_until_embedded("quest")
    assert files_holding(WORDS) or "MEMORYHUB_DATABASE_URL" in server.env
    job = live.wait_for_job(live.delete(f"players/{ANN}")["job"])
    assert (job["status"], job["result"]["memories"], job["result"]["encounters"]) == ("done", 4, 3)
    assert files_holding(WORDS) == files_holding(ANN) == []
    assert len(live.journal("quest")) == 40


def test_what_a_fork_made_of_a_shared_memory_is_not_the_other_forks_players(api):
    api.write("quest", {"id": "m", "text": "A draft."})
    api.post("games/quest/fork", target="branch")
    api.patch("games/quest/memories/m", text="Bob's secret.", player="bob")
    api.patch("games/branch/memories/m", text=WORDS, player=ANN)
    assert [memory["text"] for memory in api.get(f"players/{ANN}/export")["memories"]] == ["A draft.", WORDS]
    api.delete(f"players/{ANN}")
    run_jobs()
    assert (api.journal("quest"), api.journal("branch")) == (["Bob's secret."], [])


@pytest.mark.django_db(transaction=True)
@pytest.mark.only_on("sqlite")
def test_an_erasure_waits_for_a_long_read_to_end_before_it_is_done(api):
    api.write("quest", {"text": WORDS, "player": ANN})
    job = api.delete(f"players/{ANN}")["job"]
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM gamemem_memory")
        run_jobs()
        assert (api.get(f"jobs/{job}")["status"], api.journal("quest")) == ("queued", [])
    run_jobs()
    assert api.get(f"jobs/{job}")["result"]["memories"] == 1
