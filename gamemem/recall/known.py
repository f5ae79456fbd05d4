"""What one viewer knows of a game. Memories are named by their index among the visible ones."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamemem.knowledge.beliefs import Beliefs, Indexes, Mask
from gamemem.knowledge.tellings import Heard
from gamemem.prompt.lines import Entry, Shown
from gamemem.recall.arrays import JournalArrays, Visible
from memoryhub.search import effort
from memoryhub.search.corpus import Column, embedding_text
from memoryhub.search.embedder import Embedder


class Known:
    """Whatever reads the arrays through this cannot be moved by a hidden row."""

    def __init__(self, arrays: JournalArrays, visible: Visible) -> None:
        self.arrays = arrays
        self.rows: Indexes = np.asarray(visible.rows, np.intp)
        self.count = len(self.rows)
        self._heard: Mapping[int, Heard] = visible.heard

    def without(self, indexes: Sequence[int]) -> "Known":
        return Known(self.arrays, Visible(np.delete(self.rows, indexes), self._heard)) if indexes else self

    def entry(self, index: int) -> Entry:
        return self.arrays.entries[self.rows.item(index)]

    def heard(self, index: int) -> Heard | None:
        return self._heard.get(self.rows.item(index))

    def as_heard(self, index: int) -> Shown:
        heard = self.heard(index)
        return Shown(self.entry(index), heard.hops, heard.teller) if heard else Shown(self.entry(index))

    def read(self, column: Column, indexes: Indexes | None = None) -> NDArray[Any]:
        return column.values.take(self.rows if indexes is None else self.rows.take(indexes), axis=0)

    @cached_property
    def beliefs(self) -> Beliefs:
        return self.arrays.beliefs(self.rows)

    @cached_property
    def hops(self) -> NDArray[np.int32]:
        """0 for what was witnessed."""
        if not self._heard:
            return np.zeros(self.count, np.int32)
        by_row = np.zeros(len(self.arrays.entries), np.int32)
        by_row[list(self._heard)] = [heard.hops for heard in self._heard.values()]
        return by_row.take(self.rows)

    @cached_property
    def opens_scene(self) -> Mask:
        return self.arrays.timeline.opens_scene(self.rows, self.hops > 0)

    @cached_property
    def forms(self) -> NDArray[np.int32]:
        return self.read(self.arrays.forms)

    @cached_property
    def copies(self) -> Indexes:
        """How many have each one's form, itself included."""
        return np.bincount(self.forms).take(self.forms)

    def embed_if_few(self, embedder: Embedder | None) -> int:
        """Spares the newest memories the wait for a worker. Returns how many are left to be matched by words."""
        waiting = self.rows[~self.read(self.arrays.embedded)]
        if embedder is None or len(waiting) > effort.MOST_TEXTS_ON_THE_SPOT:
            return len(waiting)
        entries = {row: self.arrays.entries[row] for row in waiting.tolist()}
        quick = effort.quick_ones({row: embedding_text(entry.speaker, entry.text) for row, entry in entries.items()})
        self.arrays.set_vectors({row: embedder.embed(text) for row, text in quick.items()})
        return len(waiting) - len(quick)
