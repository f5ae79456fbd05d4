from concurrent.futures import ThreadPoolExecutor

import pytest

from memoryhub.core.models import World
from tests.feedback.support import answer, decide, episodes, marks, query
from tests.support.jobs import run_jobs


def test_an_answer_needs_no_trajectory_and_is_listed_as_given(api):
    given = {
        "episode_id": "rent",
        "overall_effectiveness": 0,
        "domains_improved": ["time", "career"],
        "domains_worsened": ["finances"],
        "unexpected_effects": "The landlord laughed.",
        "resolution_time_hours": 0,
        "player": "p1",
    }
    reply = api.send("POST", "feedback", given)
    assert reply.status_code == 201
    assert given.items() <= reply.json().items()
    assert api.listed("feedback") == [reply.json()]


def test_a_players_second_answer_replaces_the_first_and_those_without_a_player_add_up(api):
    first = answer(api, "rent", 1, player="p1", unexpected_effects="Oops.")
    answer(api, "rent", 2, player="p2")
    answer(api, "rent", 3)
    answer(api, "rent", 3)
    second = answer(api, "rent", 9, player="p1")
    assert marks(api) == [9, 2, 3, 3]
    assert (second["unexpected_effects"], second["created_at"]) == ("", first["created_at"])
    assert second["updated_at"] > first["updated_at"]


def test_the_list_can_be_narrowed(api):
    wanted = answer(api, "rent", player="p1")
    answer(api, "rent", player="p2")
    answer(api, "flight", player="p1")
    assert api.listed("feedback?episode_id=rent&player=p1&limit=1") == [wanted]


@pytest.mark.parametrize(
    "bad",
    [
        {"overall_effectiveness": 11},
        {"overall_effectiveness": -1},
        {"overall_effectiveness": 7.5},
        {"resolution_time_hours": -0.1},
        {"domains_improved": ["luck"]},
        {"domains_worsened": ["time"]},
    ],
)
def test_a_bad_answer_is_refused_by_field_and_leaves_the_old_one(api, bad):
    good = {"episode_id": "rent", "player": "p1", "overall_effectiveness": 10, "domains_improved": ["time"]}
    old = api.post("feedback", **good)
    assert list(api.refusal(400, "POST", "feedback", good | bad)["fields"]) == list(bad)
    assert api.listed("feedback") == [old]


def test_domains_are_the_worlds_own(api):
    World.objects.update(feedback_domains=["honour"])
    assert answer(api, "duel", domains_improved=["honour", "honour"])["domains_improved"] == ["honour"]
    body = {"episode_id": "duel", "overall_effectiveness": 5, "domains_worsened": ["career"]}
    assert "honour" in api.refusal(400, "POST", "feedback", body)["message"]


def test_feedback_is_found_by_meaning_and_a_correction_by_its_new_words(api, chroma):
    answer(api, "rent", player="p1", unexpected_effects="I could not sleep for a week.")
    answer(api, "loan", domains_worsened=["finances"])
    run_jobs()

    def best(text):
        return episodes(api.post("feedback/query", text=text, player="p1", n_results=1))

    assert (best("insomnia"), best("money trouble")) == (["rent"], ["loan"])
    answer(api, "rent", player="p1", unexpected_effects="A stray puppy followed me home.")
    assert best("a dog") == ["rent"]


def test_another_players_words_are_in_no_reply_though_their_vote_counts(api):
    decide(api, "rent")
    answer(api, "rent", 9, player="p2", unexpected_effects="I pawned the amulet.")
    for player in (None, "p1"):
        assert api.post("feedback/query", text="amulet", player=player) == {"results": [], "pending": 0}
        reply = query(api, player=player)
        assert "amulet" not in str(reply)
        assert reply["results"][0]["feedback"]["count"] == 1
    assert episodes(api.post("feedback/query", text="amulet", player="*")) == ["rent"]


def test_simultaneous_retries_store_one_trajectory_and_one_answer_for_each_player(live):
    def retry(mark):
        decide(live, "rent")
        answer(live, "rent", mark, player="p1")
        answer(live, "rent", mark)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(retry, range(8)))
    [only] = query(live)["results"]
    assert only["feedback"]["count"] == 9
