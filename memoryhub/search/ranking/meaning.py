"""How close each visible memory is to the query's vector."""

import numpy as np

from memoryhub.search.packing import Vectors, snap
from memoryhub.search.ranking.view import Indexes, Signal, View

# Among memories that are all about as close, small differences are noise and must not be blown up.
LEAST_SPREAD = 0.05
# Copying a vector out costs about as much as scanning this many in place.
_GATHER_COST = 4


def match_meaning(view: View, vector: Vectors | None, keyword_scores: Signal) -> Signal | None:
    """The best passage's cosine, in standard deviations above the mean. None when there is nothing to compare."""
    if vector is None:
        return None
    passage_counts = view.corpus.passage_counts.values.take(view.rows)
    embedded = np.flatnonzero(passage_counts)
    if not len(embedded):
        return None

    cosines = _best_cosines(view, snap(vector), embedded, passage_counts.take(embedded))
    cosines -= cosines.sum() / len(cosines)
    cosines /= np.sqrt((cosines * cosines).sum() / len(cosines) + LEAST_SPREAD**2)
    if len(embedded) == view.count:
        meaning = view.zeros()
        meaning[:-1] = cosines
    else:
        # A memory still waiting for its vector is taken to be as close in meaning as it is in words.
        meaning = keyword_scores * (max(cosines.max(), 1) / max(keyword_scores.max(), 0.5))
        meaning[embedded] = cosines
    return meaning


def _best_cosines(view: View, vector: Vectors, embedded: Indexes, passage_counts: Indexes) -> Signal:
    first_passages = view.corpus.first_passages.values.take(view.rows.take(embedded))
    long = np.flatnonzero(passage_counts > 1)
    if not len(long):
        return _cosines(view.corpus.vectors.values, first_passages, vector)

    counts = passage_counts[long]
    starts = np.cumsum(counts) - counts
    of_long = np.repeat(first_passages[long] - starts, counts) + np.arange(counts.sum())
    cosines = _cosines(view.corpus.vectors.values, np.concatenate((first_passages, of_long)), vector)
    best = cosines[: len(embedded)]
    best[long] = np.maximum.reduceat(cosines[len(embedded) :], starts)
    return best


def _cosines(vectors: Vectors, passages: Indexes, vector: Vectors) -> Signal:
    # Both ways give the same bits, since the vectors are on the grid.
    if len(passages) * _GATHER_COST < len(vectors):
        return vectors.take(passages, axis=0) @ vector
    return (vectors @ vector).take(passages)
