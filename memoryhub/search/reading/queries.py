"""The texts that a search looks for, with their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from memoryhub.core.batches import count_within
from memoryhub.search.embedder import Embedder
from memoryhub.search.packing import Vectors
from memoryhub.search.passages import split_sentences
from memoryhub.search.reading.speech import has_a_question_mark, speech_and_narration
from memoryhub.search.words import split_words, terms_of

MOST_CHARACTERS = 2000
QUESTION_WEIGHTS = (1, 0.5, 0.25, 0.125)
# A longer text is read in parts, since one vector for all of it says little about any one sentence.
LONGEST_WHOLE = 160
MOST_PARTS = 8
EARLIER_MESSAGES, EARLIER_WEIGHT = 2, 0.1
# What a role-player does while speaking is seldom what they ask about.
NARRATION_WEIGHT = 0.2
MESSAGES_OF_A_DIALOGUE = 8
# A message that was not written through this process must be embedded, so this much is read of each, and of all.
CHARACTERS_OF_A_MESSAGE, CHARACTERS_OF_A_DIALOGUE = 400, 800
# A message counts by its length, and this much for each that has come since.
FADING = 0.85
TERMS_OF_A_TOPIC = 3


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    vector: Vectors | None
    weight: float = 1.0
    role: Literal["question", "part", "narration", "earlier", "dialogue"] = "question"
    speech: str = ""  # If the text also narrates, this alone is looked for.

    @property
    def is_derived(self) -> bool:
        return self.role in ("part", "narration", "dialogue")


def shorten(text: str, most: int = MOST_CHARACTERS) -> str:
    """Its start and its end."""
    half = most // 2
    return text if len(text) <= most else f"{text[:half]} {text[-half:]}"


def of_questions(texts: Sequence[str], embedder: Embedder | None) -> list[Query]:
    """Each question, followed by its parts if it is long."""
    queries = []
    for text, weight in zip(texts, QUESTION_WEIGHTS, strict=False):
        if parts := [Query(part, _vector(embedder, part), weight, "part") for part in _parts(text)]:
            queries += [Query(text, _mean_vector(parts, [1] * len(parts)), weight), *parts]
        else:
            queries.append(Query(text, _vector(embedder, text), weight))
    return queries


def of_dialogue(messages: Sequence[str], embedder: Embedder | None) -> list[Query]:
    """The last message as the question. Those before it tell what "it" means, and all of them together the topic."""
    line, *earlier = list(dict.fromkeys(reversed(messages)))[:MESSAGES_OF_A_DIALOGUE]
    speech, narration = speech_and_narration(line)
    queries = of_questions([speech if narration else line], embedder)
    is_long = len(queries) > 1
    if narration:
        queries[0] = replace(queries[0], text=line, speech=speech)
        queries.append(Query(narration, _vector(embedder, narration), NARRATION_WEIGHT, "narration"))
    if not earlier:
        return queries
    # A long line would drown out the rest.
    said = [speech, *earlier][is_long:]
    before = [Query(text, None, EARLIER_WEIGHT, "earlier") for text in earlier[:EARLIER_MESSAGES]]
    return [*queries, *before, _of_all(said, embedder)]


def _of_all(messages: Sequence[str], embedder: Embedder | None) -> Query:
    """The latest come first. From each one's own vector, which its write or an earlier call has left behind."""
    read = [shorten(text, CHARACTERS_OF_A_MESSAGE) for text in messages]
    parts = [Query(text, _vector(embedder, text)) for text in read[: count_within(CHARACTERS_OF_A_DIALOGUE, read)]]
    weights = [len(part.text) * FADING**age for age, part in enumerate(parts)]
    return Query(" ".join(reversed(messages)), _mean_vector(parts, weights), EARLIER_WEIGHT, "dialogue")


def of_the_topic(queries: Sequence[Query]) -> list[Query]:
    """For what comes only when it is called for: the whole dialogue counts only if the line itself is vague."""
    is_vague = len(terms_of(split_words(shorten(queries[0].text)))) < TERMS_OF_A_TOPIC
    return [query for query in queries if is_vague or query.role != "dialogue"]


def parts_of_narration(queries: Sequence[Query], embedder: Embedder | None) -> list[Query]:
    """For what one sentence of it may call for."""
    return [part for each in queries if each.role == "narration" for part in of_questions([each.text], embedder)[1:]]


def _mean_vector(queries: Sequence[Query], weights: Sequence[float]) -> Vectors | None:
    vectors = [weight * each.vector for each, weight in zip(queries, weights, strict=True) if each.vector is not None]
    if not vectors:
        return None
    total: Vectors = np.sum(vectors, axis=0)
    return total / np.float32(np.linalg.norm(total) or 1)


def _parts(text: str) -> list[str]:
    """Its sentences. Of too many, the shortest neighbours are joined, and a question last of all."""
    parts = split_sentences(text) if len(text) > LONGEST_WHOLE else []
    sizes = np.array([len(part) + len(text) * has_a_question_mark(part) for part in parts])
    while len(parts) > MOST_PARTS:
        place = int((sizes[:-1] + sizes[1:]).argmin())
        parts[place : place + 2] = [f"{parts[place]} {parts[place + 1]}"]
        sizes[place + 1] += sizes[place]
        sizes = np.delete(sizes, place)
    return parts if len(parts) > 1 else []


def _vector(embedder: Embedder | None, text: str) -> Vectors | None:
    return embedder.embed_query(text) if embedder else None
