"""A memory's vector is made from that of its words, which the dialogue's queries share."""

import numpy as np
import pytest

from gamemem.gossip.news import NEWS, SMALL_TALK
from memoryhub.search.embedder import Embedder
from memoryhub.search.reading.queries import of_dialogue
from memoryhub.search.spoken_lines import embed_memory
from tests.ranking.village import CHRONICLE, NOTES

SPEAKERS = ["Wren", "Åsa", "Captain Idris", "the old smith"]


def test_a_line_is_close_to_how_the_model_reads_it_whole_and_closest_to_its_own_speaker(minilm):
    for words in NOTES[3:]:
        made = np.concatenate([embed_memory(minilm, f"{name}: {words}") for name in SPEAKERS])
        cosines = made @ np.concatenate([minilm.embed(f"{name}: {words}") for name in SPEAKERS]).T
        assert cosines.diagonal().min() > 0.85, words
        assert cosines.argmax(axis=1).tolist() == [0, 1, 2, 3], words


@pytest.mark.parametrize("name", SPEAKERS)
def test_a_name_does_not_make_news_read_as_small_talk(minilm, name):
    news, small_talk = (np.concatenate(minilm.embed_many(texts)).mean(axis=0) for texts in (NEWS, SMALL_TALK))
    towards_news = (news - small_talk) / np.linalg.norm(news - small_talk)
    lines = [f"{name}: {words}" for words in NOTES[3:]]
    shifts = np.concatenate([embed_memory(minilm, line) - minilm.embed(line) for line in lines]) @ towards_news
    assert abs(shifts.mean()) < 0.035


def test_a_name_brings_a_secret_no_closer_to_small_talk(minilm):
    secrets = ["I killed him.", "I am the spy.", "It was me.", "I poisoned the well.", "I lied.", "He is my son."]
    lines = [f"{name}: {words}" for name in SPEAKERS for words in secrets]
    topics = np.stack([minilm.embed_query(word) for word in ("dinner", "lunch", "food", "bill", "broken", "bring")])
    shifts = np.concatenate([embed_memory(minilm, line) - minilm.embed(line) for line in lines]) @ topics.T
    assert shifts.mean() < 0


@pytest.mark.parametrize(
    "text", ["Wren: Yes.", "Wren: a: b", "Wren:  ", "Wren: " + " " * 3000 + "No.", "東: 東", ": x"]
)
def test_a_write_and_a_worker_give_the_same_unit_vector(minilm, text):
    vectors = embed_memory(minilm, text)
    assert vectors.tobytes() == embed_memory(minilm, text, in_bulk=True).tobytes()
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1], abs=0.002)


@pytest.mark.parametrize(
    "text",
    [
        NOTES[0],
        *(f"{start}: The gate opens." for start in ("12:30", "Day 7", "[0h5] Wren", "The note on the door says")),
        f"Wren: {CHRONICLE * 2}",
        "Wren: " + "a" * 200,
    ],
)
def test_what_is_no_short_spoken_line_is_read_whole(minilm, text):
    assert embed_memory(minilm, text).tobytes() == minilm.embed(text).tobytes()


@pytest.mark.parametrize("difference", [{"prefixes": ("query: ", "passage: ")}, {"window": 128}])
def test_another_model_reads_a_line_whole(model_files, difference):
    embedder = Embedder(*model_files, **difference)
    assert embed_memory(embedder, "Wren: It sank.").tobytes() == embedder.embed("Wren: It sank.").tobytes()


def test_a_dialogue_is_closest_to_what_was_said_last(minilm):
    wolves, ship, ring = NOTES[4], NOTES[11], NOTES[9]
    for first, last in ((wolves, ship), (ship, wolves)):
        dialogue = of_dialogue([first, last, "Really?"], minilm)[-1].vector
        of_last, of_first, of_neither = (dialogue @ minilm.embed_query(text) for text in (last, first, ring))
        assert of_last > of_first > of_neither + 0.3
