"""The part of a corpus that one viewer may see. Signals read the corpus through this, so hidden rows move nothing."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memoryhub.search.corpus import Corpus, Rows
from memoryhub.search.neighbours import NONE, Links

Signal = NDArray[np.float32]
Indexes = NDArray[np.intp]


class View:
    """An index is a place in `rows`.

    Arrays by index have one more slot at the end, which `NONE` reads: a missing neighbour that matches nothing.
    """

    def __init__(self, corpus: Corpus, rows: Rows, links: Links) -> None:
        self.corpus = corpus
        self.rows: Indexes = np.asarray(rows, np.intp)
        self.count = len(rows)
        self.before: Indexes = np.concatenate((links.before, (NONE,)))
        self.after: Indexes = np.concatenate((links.after, (NONE,)))
        self.lengths = self.zeros()
        self.lengths[:-1] = corpus.lengths.values.take(self.rows)
        self.index_of_row: Indexes = np.full(len(corpus), self.count)
        self.index_of_row[self.rows] = np.arange(self.count)

    def zeros(self) -> Signal:
        return np.zeros(self.count + 1, np.float32)

    @cached_property
    def speakers(self) -> NDArray[np.int32]:
        return self.corpus.speakers.values.take(self.rows)

    @cached_property
    def days(self) -> NDArray[np.int32]:
        return self.corpus.days.values.take(self.rows)

    def windows(self, centres: Indexes, reach: int) -> Indexes:
        """A column for each centre: the indexes from `reach` before it to `reach` after it."""
        windows = np.empty((2 * reach + 1, len(centres)), np.intp)
        windows[reach] = centres
        for step in range(reach):
            windows[reach - step - 1] = self.before[windows[reach - step]]
            windows[reach + step + 1] = self.after[windows[reach + step]]
        return windows
