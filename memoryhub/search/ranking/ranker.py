"""Joins keywords and meaning into one score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memoryhub.search.corpus import Corpus, Rows
from memoryhub.search.neighbours import Links
from memoryhub.search.packing import Vectors, snap
from memoryhub.search.words import split_words, terms_of


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    vector: Vectors | None
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Ranking:
    scores: NDArray[np.float64]

    def explain(self, index: int) -> dict[str, float]:
        return {"keywords and meaning": float(self.scores[index])}


def rank(corpus: Corpus, rows: Rows, queries: Sequence[Query], links: Links) -> Ranking:
    scores = np.zeros(len(rows))
    for query in queries if len(rows) else ():
        for term in dict.fromkeys(terms_of(split_words(query.text))):
            found = np.isin(rows, corpus.occurrences(term))
            scores += query.weight * found * np.log(1 + len(rows) / (found.sum() + 0.5))
        if query.vector is not None and len(corpus.vectors.values):
            first = corpus.first_passages.values[rows]
            cosines = (corpus.vectors.values @ snap(query.vector))[first].astype(np.float64)
            scores += query.weight * 10 * np.where(first < 0, 0.0, cosines)
    return Ranking(scores.round(6))
