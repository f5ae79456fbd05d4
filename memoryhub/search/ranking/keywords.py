"""BM25 over the visible rows, scaled so that short and long queries score alike."""

from dataclasses import dataclass
from os.path import commonprefix

import numpy as np

from memoryhub.search.corpus import PREFIX_LETTERS, Corpus
from memoryhub.search.ranking.view import Indexes, Signal, View

SATURATION = 1.2
LENGTH_NORMALISATION = 0.6
# What a near form of a word counts for. A power of two, so that counts add up exactly in any order.
NEAR_FORM = 0.5
# A query word that no memory has still says that the match is partial.
UNMATCHED_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Keywords:
    counts: Signal  # (terms, indexes)
    rarities: Signal  # by term
    scores: Signal  # by index

    def in_windows(self, windows: Indexes, closeness: Signal) -> Signal:
        """The score of each window as one text, in which a word counts for less the further it is from the centre."""
        counts = np.einsum("twc,wc->tc", self.counts.take(windows, axis=1), closeness)
        return self.weigh(counts / (counts + 0.7))

    def weigh(self, by_term: Signal) -> Signal:
        scores: Signal = np.einsum("t,tc->c", self.rarities, by_term)
        return scores


def match_keywords(view: View, terms: list[str], spoken: dict[str, int]) -> Keywords:
    """`spoken` counts the memories of speakers whose name has the term: as a keyword it is that much more common."""
    counts = _count(view, terms)
    found = np.minimum(counts, 1).sum(axis=1)
    frequencies = np.minimum(found + [spoken.get(term, 0) for term in terms], view.count)
    rarities = np.log((view.count + 1) / (frequencies + 0.5))
    rarities[found == 0] *= UNMATCHED_SHARE
    rarities = (rarities / (np.sqrt((rarities * rarities).sum()) or 1)).astype(np.float32)

    mean_length = max(float(view.lengths.sum()) / view.count, 1.0)
    damping = view.lengths * (SATURATION * LENGTH_NORMALISATION / mean_length) + SATURATION * (1 - LENGTH_NORMALISATION)
    saturated = counts + damping
    np.divide(counts, saturated, out=saturated)
    return Keywords(counts, rarities, np.einsum("t,tc->c", rarities * (SATURATION + 1), saturated))


def _count(view: View, terms: list[str]) -> Signal:
    counts = np.zeros((len(terms), view.count + 1), np.float32)
    for term, counts_of_term in zip(terms, counts, strict=True):
        for forms, worth in (([term], 1.0), (_near_forms(view.corpus, term), NEAR_FORM)):
            if forms:
                np.add.at(counts_of_term, view.index_of_row.take(view.corpus.occurrences(forms)), np.float32(worth))
    counts[:, -1] = 0  # hidden rows were counted here
    return counts


def _near_forms(corpus: Corpus, term: str) -> list[str]:
    """Terms that differ only in their ending: inflections that the stemmer does not know, clipped words, typos."""
    return [
        other
        for other in corpus.terms_like(term)
        if other != term and len(commonprefix((term, other))) >= max(PREFIX_LETTERS, min(len(term), len(other)) - 2)
    ]
