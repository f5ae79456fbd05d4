"""Whose words a query asks for."""

import re
from dataclasses import dataclass

import numpy as np

from memoryhub.search.ranking.view import Signal, View
from memoryhub.search.words import terms_of

# "What did Ada tell Bo?" is mostly answered by Ada.
LATER_NAME = 0.4
_TALKED_ABOUT = re.compile(r"\b(?:about|happen(?:ed|s)? to|(?:news|heard?|think|became) of) (?:the )?\w+(?![\w'])")


@dataclass(frozen=True, slots=True)
class NamedSpeakers:
    scores: Signal  # by index
    spoken: dict[str, int]  # by term of the query: how many visible memories have it in their speaker's name


def match_speakers(view: View, words: list[str]) -> NamedSpeakers:
    """Score each memory by how much of its speaker's name the query gives."""
    scores = view.zeros()
    spoken: dict[str, int] = {}
    names = [term for term in dict.fromkeys(terms_of(_possible_sources(words))) if view.corpus.speakers_called(term)]
    if not names:
        return NamedSpeakers(scores, spoken)

    speakers = view.read(view.corpus.speakers).astype(np.intp)
    memories_by_speaker = np.bincount(speakers, minlength=view.corpus.speaker_count)
    by_speaker = np.zeros(len(memories_by_speaker), np.float32)
    for term in names:
        called = np.array(view.corpus.speakers_called(term))
        if memories := int(memories_by_speaker[called].sum()):
            worth = np.where(by_speaker[called] > 0, 1.0, LATER_NAME if spoken else 1.0)
            by_speaker[called] += worth / view.corpus.name_lengths.values[called]
            spoken[term] = memories
    scores[:-1] = np.sqrt(by_speaker).take(speakers)
    return NamedSpeakers(scores, spoken)


def _possible_sources(words: list[str]) -> list[str]:
    """Leave out whoever is only talked about: "Who robbed Ada?" and "news of Ada" do not ask for Ada's words."""
    if len(words) > 2 and words[0] == "who" and terms_of(words[1:2]):
        return []
    return _TALKED_ABOUT.sub("", " ".join(words)).split()
