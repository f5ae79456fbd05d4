"""The part of a corpus that one viewer may see. Signals read the corpus through this, so hidden rows move nothing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from memoryhub.search.corpus import Column, Corpus, Rows
from memoryhub.search.neighbours import NONE, Links

Signal = NDArray[np.float32]
Indexes = NDArray[np.intp]

# A journal of this size is half way from tiny to crowded.
CROWD = 100


class View:
    """An index is a place in `rows`.

    Arrays by index have one more slot at the end, which `NONE` reads: a missing neighbour that matches nothing.
    """

    def __init__(self, corpus: Corpus, rows: Rows, links: Links) -> None:
        self.corpus = corpus
        self.rows: Indexes = np.asarray(rows, np.intp)
        self.count = len(rows)
        self.crowding = self.count / (self.count + CROWD)
        self.before: Indexes = np.concatenate((links.before, (NONE,)))
        self.after: Indexes = np.concatenate((links.after, (NONE,)))
        self._index_of_row: Indexes | None = None  # not needed when each row is its own index
        if self.count < len(corpus) or (self.rows[1:] < self.rows[:-1]).any():
            self._index_of_row = np.full(len(corpus), self.count)
            self._index_of_row[self.rows] = np.arange(self.count)
        self.lengths = self.zeros()
        self.lengths[:-1] = self.read(corpus.lengths)

    def zeros(self) -> Signal:
        return np.zeros(self.count + 1, np.float32)

    def read(self, column: Column) -> NDArray[Any]:
        """The column's values for the visible rows."""
        return column.values if self._index_of_row is None else column.values.take(self.rows)

    def indexes_of(self, rows: Rows) -> Indexes:
        """Hidden rows get the extra slot."""
        return rows.astype(np.intp) if self._index_of_row is None else self._index_of_row.take(rows)

    def windows(self, centres: Indexes, reach: int) -> Indexes:
        """A column for each centre: the indexes from `reach` before it to `reach` after it."""
        windows = np.empty((2 * reach + 1, len(centres)), np.intp)
        windows[reach] = earlier = later = centres
        for step in range(1, reach + 1):
            windows[reach - step] = earlier = self.before[earlier]
            windows[reach + step] = later = self.after[later]
        return windows
