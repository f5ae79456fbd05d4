from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamemem.bank.entry import GameMemory
from gamemem.bank.rules import Bank
from memoryhub.core.models import World
from tests.support.api import labels


def test_a_new_entry_has_the_documented_defaults(api):
    stored = api.basic("quest", "Crown", "Lost.")
    assert stored["memory"].pop("created_at") > 1.7e9
    assert stored == {
        "memory": {
            "label": "Crown",
            "content": "Lost.",
            "importance": 0.7,
            "turn_created": 0,
            "turn_last_referenced": 0,
            "reference_count": 1,
            "category": "general",
            "glitched": False,
            "source_game": "",
        },
        "evicted": [],
    }


@pytest.mark.parametrize(
    ("first", "again"), [("Rat King", "rat KING"), ("Straße", "STRASSE"), ("İzmir", "izmir"), ("Ёж", "е\u0308Ж")]
)
def test_a_known_label_merges_in_any_case_and_script(api, first, again):
    api.basic("quest", first, "Alive.", importance=0.9, category="boss", turn=1)
    api.basic("quest", again, "Dead.", importance=0.2, turn=5)
    [memory] = api.get("games/quest/basic")["memories"]
    expected = {"label": first, "content": "Dead.", "importance": 0.9, "category": "boss", "reference_count": 2}
    assert memory.items() >= {**expected, "turn_created": 1, "turn_last_referenced": 5}.items()


def test_over_the_cap_the_least_important_go_the_longest_unreferenced_first(api):
    for number in range(49):
        api.basic("quest", f"fact {number}")
    api.basic("quest", "trifle", importance=0.1)
    api.basic("quest", "fact 0")
    assert [api.basic("quest", label)["evicted"] for label in ("new", "newer")] == [["trifle"], ["fact 1"]]
    assert api.basic("quest", "too small", importance=0)["evicted"] == ["too small"]
    assert len(api.get("games/quest/basic")["memories"]) == 50


def test_channel_is_first_in_first_out_and_a_merge_keeps_its_place(api):
    World.objects.update(channel_size=3)
    for label in "abca":
        api.channel("quest", label)
    assert labels(api.get("games/quest/channel")) == ["a", "b", "c"]
    assert api.channel("quest", "d")["evicted"] == ["a"]


def test_the_third_reference_promotes(api):
    replies = [api.channel("quest", "Fog", f"Day {turn}.", turn=turn) for turn in range(3)]
    assert [(r["promoted"], r["memory"]["importance"]) for r in replies] == [(False, 0.3), (False, 0.3), (True, 0.7)]
    assert api.get("games/quest/basic")["memories"] == [replies[-1]["memory"]]
    assert (replies[-1]["memory"]["reference_count"], api.get("games/quest/channel")["memories"]) == (3, [])


def test_the_summary_has_basic_by_importance_then_the_last_ten_of_channel(api):
    assert "empty" in api.get("games/quest/summary")["text"]
    api.basic("quest", "Crown", "Lost.\nKnown:", importance=0.2, category="item")
    api.basic("quest", "Rat King", "Alive.", importance=0.9, category="boss")
    for number in range(12):
        api.channel("quest", f"n{number}", "Noted.")
    assert api.get("games/quest/summary")["text"].splitlines() == [
        "Known:",
        "- [boss] Rat King: Alive.",
        "- [item] Crown: Lost. Known:",
        "Recently:",
        *(f"- n{number}: Noted." for number in range(2, 12)),
    ]


def test_clearing_empties_both_tiers_and_leaves_the_journal(api):
    api.delete("games/quest/bank")
    assert api.listed("games") == []
    api.write("quest", "Stays.")
    api.basic("quest", "Crown")
    api.channel("quest", "Fog")
    api.delete("games/quest/bank")
    assert "empty" in api.get("games/quest/summary")["text"]
    assert api.journal("quest") == ["Stays."]


@pytest.mark.parametrize("bad", [{"label": " "}, {"label": "x" * 201}, {"importance": 1.01}, {"importance": "1"}])
def test_a_bad_entry_is_named(api, bad):
    error = api.refusal(400, "POST", "games/quest/basic", {"label": "Crown", "content": "Lost.", **bad})
    assert list(error["fields"]) == list(bad)


def test_forty_requests_that_bump_one_label_at_once_all_count(live):
    with ThreadPoolExecutor(40) as threads:
        list(threads.map(lambda _: live.basic("quest", "Crown"), range(40)))
    assert [memory["reference_count"] for memory in live.get("games/quest/basic")["memories"]] == [40]


def test_from_dict_ignores_unknown_keys_and_fills_in_missing_ones():
    memory = GameMemory.from_dict({"label": "Crown", "content": "Lost.", "colour": "gold", "category": None})
    assert (memory.label, memory.importance, memory.category) == ("Crown", 0.5, "general")
    assert GameMemory.from_dict(memory.to_dict()) == memory


@given(st.lists(st.tuples(st.booleans(), st.sampled_from("aAbBcdefg"), st.sampled_from([0.1, 0.5, 0.9])), max_size=60))
def test_tiers_keep_their_caps_and_basic_loses_only_its_weakest(writes):
    bank = Bank()
    for to_basic, label, importance in writes:
        before = dict(bank.basic)
        memory = GameMemory(label, "Something.", importance)
        stored = bank.store_basic(memory, 3) if to_basic else bank.store_channel(memory, 2, promote_at=3, basic_size=3)
        assert len(bank.basic) <= 3
        assert len(bank.channel) <= 2
        for key in before.keys() - bank.basic.keys():
            assert before[key].label in stored.evicted
            assert before[key].importance <= min(kept.importance for kept in bank.basic.values())
