import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamemem.lore.keys import Scanned, tokens_of
from tests.support.api import recalled
from tests.support.jobs import run_jobs

FERRY, SALT, DRAGONS = "The ferry leaves at sunrise.", "Salt is taxed at the east dock.", "Dragons fear cold iron."


def lore_for(api, query, **options):
    return [(match["id"], match["matched_by"]) for match in api.recall("quest", query, **options)["lore"]]


@pytest.mark.parametrize(
    ("key", "query", "fires"),
    [
        ("AI", "an ai woke", True),
        ("AI", "said the maid", False),
        ("AI", "そのAIが起きた", True),
        ("Москва", "МОСКВА горит", True),
        ("Москва", "Москваград", False),
        ("東京", "明日東京へ行く", True),
        ("red  comet", "the Red\nComet's tail", True),
        ("red comet", "red, comet", False),
        ("C++", "I write c++ daily", True),
        (".*", "anything", False),
    ],
)
def test_keys_fire_on_whole_words_in_every_script(api, key, query, fires):
    api.lore({"id": "it", "text": "The year is 2291.", "keys": [key]})
    assert lore_for(api, query) == [("it", "key")] * fires


@given(st.lists(st.text("abcé", min_size=1, max_size=3), min_size=1), st.text("abcé", min_size=1, max_size=3))
def test_a_one_word_key_fires_exactly_when_it_is_one_of_the_words(words, key):
    assert Scanned([", ".join(words).upper()]).holds(tokens_of(key)) == (key in words)


@pytest.mark.parametrize(
    ("logic", "with_none_one_both"),
    [("and_any", [0, 1, 1]), ("and_all", [0, 0, 1]), ("not_any", [1, 0, 0]), ("not_all", [1, 1, 0])],
)
def test_secondary_keys_veto_even_a_match_by_meaning(api, logic, with_none_one_both):
    api.lore({"text": "The reactor is safe.", "keys": ["reactor"], "secondary_keys": ["alarm", "red"], "logic": logic})
    asked = ("Is the reactor safe?", "Is the reactor safe, alarm?", "Is the reactor safe, red alarm?")
    assert [len(lore_for(api, query)) for query in asked] == with_none_one_both


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("When does the boat depart?", ["ferry"]),
        ("Корабли могут войти в Москву?", ["moscow"]),
        ("How do I bake a cake?", []),
        ("Расскажи про свою собаку", []),
    ],
)
def test_meaning_brings_lore_only_when_the_similarity_is_real(api, query, expected):
    api.lore({"id": "ferry", "text": FERRY}, SALT, DRAGONS, {"id": "moscow", "text": "Москва закрыта для кораблей."})
    assert lore_for(api, query) == [(lore_id, "meaning") for lore_id in expected]


@pytest.mark.parametrize(
    ("entry", "related", "unrelated"),
    [
        ("เรือข้ามฟากออกตอนพระอาทิตย์ขึ้น", "เรือข้ามฟากออกเมื่อไร", "👍"),
        ("राजा की तीन बेटियाँ हैं", "राजा की कितनी बेटियाँ हैं?", "रोटी कितने की है?"),
        ("Prom odpływa o świcie.", "Kiedy odpływa prom?", "Ile kosztuje chleb?"),
        ("Vel'koz, archmage of Zhentil, hoards mithril.", "Who is the wizard of Zhentil?", "How much is bread?"),
    ],
)
def test_a_language_or_a_name_that_the_model_cannot_read_brings_only_related_lore(api, entry, related, unrelated):
    api.lore({"id": "it", "text": entry})
    assert (lore_for(api, related), lore_for(api, unrelated)) == ([("it", "meaning")], [])


def test_secondary_keys_veto_a_constant_entry(api):
    api.lore({"id": "it", "text": SALT, "constant": True, "secondary_keys": ["alarm"], "logic": "not_any"})
    assert (lore_for(api, "Hello."), lore_for(api, "Alarm!")) == ([("it", "constant")], [])


def test_a_backlog_is_matched_by_words_until_it_is_embedded(api):
    api.lore({"id": "ferry", "text": FERRY}, *(f"Tax number {number} is on salt." for number in range(9)))
    assert (lore_for(api, "When does the ferry leave?"), api.recall("quest", "x")["pending"]) == (
        [("ferry", "meaning")],
        10,
    )
    run_jobs()
    assert (lore_for(api, "When does the boat depart?"), api.recall("quest", "x")["pending"]) == (
        [("ferry", "meaning")],
        0,
    )


def test_constant_lore_always_comes_disabled_never_and_an_npcs_own_only_to_it(api, outsider):
    api.lore(
        {"id": "year", "text": "The year is 2291.", "constant": True},
        {"id": "code", "text": "The vault code is 4417.", "keys": ["vault"], "constant": True, "enabled": False},
        {"id": "own", "text": "The vault is under the forge.", "keys": ["vault"], "npc": "smith"},
    )
    assert lore_for(api, "vault") == lore_for(api, "vault", npc="baker") == [("year", "constant")]
    assert (
        lore_for(api, "vault", npc="smith") == lore_for(api, "vault", npc="*") == [("year", "constant"), ("own", "key")]
    )
    assert lore_for(outsider, "vault", npc="*") == outsider.listed("lore") == []


def test_a_change_to_lore_shows_in_the_next_recall(api):
    api.lore({"id": "it", "text": DRAGONS, "keys": ["wyrm"], "npc": "smith"})
    assert lore_for(api, "wyrm") == []
    assert api.patch("lore/it", npc=None, text=SALT) == api.get("lore/it") == api.listed("lore")[0]
    assert api.recall("quest", "wyrm")["text"] == f"[lore] {SALT}"
    api.delete("lore/it")
    assert lore_for(api, "wyrm") == []
    api.refusal(404, "GET", "lore/it")


def test_a_resend_is_harmless_and_other_content_under_its_id_is_409(api):
    assert api.lore({"id": "it", "text": SALT}) == api.lore({"id": "it", "text": SALT, "keys": []}) == ["it"]
    api.refusal(409, "POST", "lore", {"entries": [{"text": FERRY}, {"id": "it", "text": DRAGONS}]})
    assert [entry["text"] for entry in api.listed("lore")] == [SALT]


def test_lore_and_memories_share_one_budget(api):
    api.lore(*({"text": f"Law {number} forbids whistling.", "constant": True} for number in range(30)))
    assert len(api.recall("quest", "loaves", max_chars=400)["text"]) > 360
    api.write("quest", *(f"The baker sold {count} loaves." for count in range(30)))
    reply = api.recall("quest", "loaves", max_chars=400)
    assert len(reply["text"]) <= 400
    assert min(len(reply["lore"]), len(recalled(reply))) >= 5
    assert all(match["text"] in reply["text"] for match in reply["lore"])
