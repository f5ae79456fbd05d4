"""Joins the scores of several queries into one ranking."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memoryhub.search.corpus import Corpus, Rows
from memoryhub.search.neighbours import Links
from memoryhub.search.packing import Vectors
from memoryhub.search.ranking.scoring import QueryScores
from memoryhub.search.ranking.signals import Evidence
from memoryhub.search.ranking.view import View
from memoryhub.search.ranking.weights import Model, shipped_model

DECIMALS = 4


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    vector: Vectors | None
    weight: float = 1.0


class Ranking:
    """`scores` is aligned with the rows that were ranked; higher is better."""

    def __init__(self, count: int, queries: Sequence[tuple[QueryScores, float]]) -> None:
        self._queries = queries
        scores = np.zeros(count)
        if queries:
            scores = np.maximum.reduce([query.scores + offset for query, offset in queries])
        self.scores: NDArray[np.float64] = scores.round(DECIMALS)

    def explain(self, index: int) -> dict[str, float]:
        """A memory's score by signal, for the query that it answers best. The parts add up to the score."""
        if not self._queries:
            return {}
        query, offset = max(self._queries, key=lambda pair: pair[0].scores[index] + pair[1])
        parts = query.explain(index) | {"weight of the query": offset}
        return {name: rounded for name, part in parts.items() if (rounded := round(part, DECIMALS))}


def rank(corpus: Corpus, rows: Rows, queries: Sequence[Query], links: Links, model: Model | None = None) -> Ranking:
    """Score `rows`, the memories that a viewer may see, in journal order. No other row has any effect."""
    model = model or shipped_model()
    view = View(corpus, rows, links)
    scored = []
    for query in queries:
        if view.count and query.weight > 0:
            evidence = Evidence(view, query.text, query.vector)
            weights = model.words_only if evidence.meaning is None else model.with_meaning
            scored.append((QueryScores(evidence, weights), math.log(query.weight)))
    return Ranking(view.count, scored)
