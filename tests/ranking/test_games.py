"""What anyone who tries a small game would expect, with the real model."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from memoryhub.search.corpus import Document
from tests.ranking.journal import Journal
from tests.ranking.village import BY_MEANING, BY_WORDS, CHRONICLE, NOTES


def note_with(word):
    return next(note for note in NOTES if f" {word}" in f" {note}")


def journals_holding(note):
    """Journals of many sizes, with the note first, last and between others."""
    generator = np.random.default_rng(0)
    others = [other for other in NOTES if other != note]
    yield from ([note, other] for other in others[:3])
    yield from ([other, note] for other in others[:3])
    for size in (3, 5, 10, len(others)):
        for place in (0, 1, size // 2, size - 1, size):
            journal = [others[index] for index in generator.permutation(len(others))[:size]]
            yield [*journal[:place], note, *journal[place:]]


@pytest.mark.parametrize(("query", "word"), BY_WORDS + BY_MEANING)
def test_the_matching_note_comes_first_in_a_small_journal(minilm, query, word):
    note = note_with(word)
    assert {Journal(minilm, journal).first(query) for journal in journals_holding(note)} == {note}


@pytest.mark.parametrize(("query", "word"), BY_WORDS)
def test_words_alone_find_the_note_when_there_is_no_model(query, word):
    note = note_with(word)
    assert {Journal(None, journal).first(query) for journal in journals_holding(note)} == {note}


@pytest.mark.parametrize(("query", "word"), BY_WORDS)
def test_a_note_that_is_not_yet_embedded_still_comes_first(minilm, query, word):
    note = note_with(word)
    assert Journal(minilm, NOTES, pending=[note]).first(query) == note


def test_a_needle_is_found_among_ten_thousand_near_identical_fillers(minilm):
    needle = "The baker's daughter is ill with a fever."
    fillers = [f"Patrol {number % 50} walked the wall and saw nothing unusual." for number in range(10_000)]
    journal = Journal(minilm, [*fillers[:6000], needle, *fillers[6000:]])
    for query in ("fever", "Who is sick?", "Did the patrol hear about the baker's daughter?"):
        assert journal.first(query) == needle


def test_a_number_picks_one_of_many_alike(minilm):
    journal = Journal(minilm, [f"Crate {number} was stored in the cellar." for number in range(150)])
    assert journal.first("Where is crate 117?") == "Crate 117 was stored in the cellar."


@pytest.mark.parametrize("query", ["Who is sick?", "Was there a fire?", "Where is the key?"])
def test_a_short_match_beats_a_crowd_of_long_unrelated_memories(minilm, query):
    note = note_with(dict(BY_WORDS + BY_MEANING)[query])
    assert Journal(minilm, [*[CHRONICLE] * 200, note, *[CHRONICLE] * 200]).first(query) == note


@pytest.mark.parametrize(
    "text",
    [
        f"{CHRONICLE} " * 24 + "The baker's daughter is ill with a fever.",
        (f"{CHRONICLE} " * 24).replace(".", "").replace(",", "") + "the baker's daughter is ill with a fever",
    ],
    ids=["sentences", "no stops"],
)
def test_a_very_long_text_is_found_by_its_last_sentence(minilm, text):
    journal = Journal(minilm, [*NOTES[4:15], text, *NOTES[:3]])
    assert journal.first("fever") == journal.first("Who is sick?") == text


TAVERN = [
    Document("I saw wolves by the ford.", "Old Hobb"),
    Document("I saw smoke over the hills.", "Mira"),
    Document("Fine weather for a walk.", "Aldric"),
    Document("Bandits murdered Aldric on the road.", "Town Guard"),
    Document("I saw a light in the tower.", "Captain Voss"),
    Document("Mira owes me ten crowns.", "Innkeeper"),
    Document("I saw nothing at all.", "Captain Reed"),
    Document("The cellar key is under the mat.", "Old Hobb"),
]


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("What did Mira see?", 1),
        ("What did Voss see?", 4),
        ("What did Captain Reed see?", 6),
        ("Who killed Aldric?", 3),
        ("What happened to Aldric?", 3),
        ("What do people say about Mira?", 5),
        ("How much does Mira owe?", 5),
        ("Mira, where is the cellar key?", 7),
        ("Innkeeper, have you heard of any wolves?", 0),
    ],
)
def test_a_name_is_read_as_the_speaker_or_as_the_subject(minilm, query, place):
    assert Journal(minilm, TAVERN).first(query) == TAVERN[place].text


def test_the_answer_is_recalled_with_the_question_that_matches(minilm):
    talk = [Document("Where did you bury the treasure?", "Mira"), Document("Behind the chapel.", "Hobb")]
    best = Journal(minilm, [*NOTES[:12], *talk, *NOTES[12:]]).best("Where is the treasure buried?", count=2)
    assert set(best) == {line.text for line in talk}


@pytest.mark.parametrize(
    ("query", "week"),
    [
        ("What was sold on 15 March 1203?", 2),
        ("What was sold on March 22nd?", 3),
        ("What was sold on 1203-04-05?", 5),
    ],
)
def test_a_date_in_the_query_picks_the_memory_of_that_day(minilm, query, week):
    goods = ["wool", "salt", "iron", "wine", "rope", "fish", "hides"]
    start = datetime(1203, 3, 1, tzinfo=UTC)
    sales = [Document(f"We sold {good}.", occurred_at=start + timedelta(weeks=n)) for n, good in enumerate(goods)]
    assert Journal(minilm, sales).first(query) == sales[week].text


def test_last_month_is_counted_from_the_day_it_was_said(minilm):
    said = datetime(1203, 7, 20, tzinfo=UTC)
    sales = [Document(f"We sold wool last {span}.", occurred_at=said) for span in ("night", "year", "month", "week")]
    assert Journal(minilm, sales).first("What was sold in June 1203?") == "We sold wool last month."


def test_the_games_own_words_for_a_date_are_matched(minilm):
    sales = [
        Document("We sold wool.", time_label="15 Frostfall"),
        Document("We sold salt.", time_label="15 Hearthfire"),
        Document("We sold iron.", time_label="2 Hearthfire"),
    ]
    assert Journal(minilm, sales).first("What was sold on 15 Hearthfire?") == "We sold salt."


def test_each_query_gets_its_match_and_the_first_leads(minilm):
    best = Journal(minilm, NOTES).best("Where is the key?", "Was a dragon seen?", "Who stole the ring?", count=3)
    assert best[0] == note_with("anvil")
    assert set(best[1:]) == {note_with("dragon"), note_with("ring")}


def test_a_greeting_does_not_displace_a_real_question(minilm):
    journal = Journal(minilm, NOTES)
    assert journal.first("Hello there", "Where is the key?") == note_with("anvil")
    assert journal.best("Where is the key?", "Hello there", count=3) == journal.best("Where is the key?", count=3)
