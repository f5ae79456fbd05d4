"""Stage 1: what one viewer may see of a game. Later stages read the game through this, so no hidden row moves them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamemem.cache.arrays import JournalArrays
from gamemem.knowledge.beliefs import Beliefs, Indexes, Mask, Statements
from gamemem.knowledge.tellings import Heard
from gamemem.knowledge.viewer import Viewer
from gamemem.prompt.lines import Entry, Shown
from gamemem.prompt.times import Occasion
from memoryhub.core.ids import EVERYONE
from memoryhub.search import effort
from memoryhub.search.corpus import Column, Rows, embedding_text
from memoryhub.search.embedder import Embedder
from memoryhub.search.spoken_lines import embed_memory

Signal = NDArray[np.float32]
Signals = dict[str, NDArray[Any]]

# A journal of this size is half way from tiny to crowded.
CROWD = 100
NO_BELIEFS = Beliefs(Statements(np.empty(0, np.intp), np.empty(0, np.intp), *np.empty((5, 0), bool)))


class Visible:
    """A memory is named by its index: its place among the visible ones, in journal order."""

    def __init__(
        self, arrays: JournalArrays, rows: Rows, heard: Mapping[int, Heard], viewer: Viewer | None = None
    ) -> None:
        self.arrays = arrays
        self.corpus = arrays.corpus
        self.rows: Indexes = np.asarray(rows, np.intp)
        self.count = len(rows)
        self.crowding = self.count / (self.count + CROWD)
        self._heard = heard
        self._viewer = viewer or Viewer()

    def entry(self, index: int) -> Entry:
        return self.arrays.entries[self.rows.item(index)]

    def entries(self, indexes: Indexes | slice) -> list[Entry]:
        return self.arrays.entries.take(self.rows[indexes])

    def heard(self, index: int) -> Heard | None:
        return self._heard.get(self.rows.item(index))

    def shown(self, index: int) -> Shown:
        return self._shown(index, self.rows.item(index), self.entry(index))

    def all_shown(self, indexes: Indexes) -> list[Shown]:
        return list(map(self._shown, indexes.tolist(), self.rows.take(indexes).tolist(), self.entries(indexes)))

    def _shown(self, index: int, row: int, entry: Entry) -> Shown:
        shown = Shown(entry)
        if heard := self._heard.get(row):
            shown = Shown(
                entry, heard.hops, heard.teller, told=Occasion(heard.turn, heard.occurred_at, heard.time_label)
            )
        if entry.to or (heard and entry.is_spoken):
            shown = shown._replace(said_to=self._said_to(row))
        if entry.lie and self.is_lie[index]:
            shown = shown._replace(is_lie=True)
        if entry.fact or row in self.arrays.facts.marked_sources:
            shown = shown._replace(is_outdated=self._outdated[index].item(), is_unsettled=self._open[index].item())
        return shown._replace(is_private=True) if self._viewer.is_party and entry.player else shown

    def read(self, column: Column, indexes: Indexes | None = None) -> NDArray[Any]:
        """A copy, which stays as it is when the game moves on."""
        return column.values.take(self.rows if indexes is None else self.rows.take(indexes), axis=0)

    def indexes_of(self, rows: Rows) -> Indexes:
        """A hidden row gets `count`."""
        return self._index_of_row.take(rows)

    def among(self, rows: Rows) -> Mask:
        """By index."""
        mask = np.zeros(self.count + 1, bool)
        mask[self.indexes_of(rows)] = True
        return mask[:-1]

    def is_a_witness(self) -> bool:
        return bool(self.read(self.arrays.people.witness_counts).any())

    @cached_property
    def beliefs(self) -> Beliefs:
        facts = self.arrays.facts
        indexes = facts.stating(self.rows, self.arrays.visibility.row_of)
        if not len(indexes):
            return NO_BELIEFS
        numbers, claims, opens, spoken = (
            self.read(column, indexes) for column in (facts.numbers, facts.claims, facts.open, facts.spoken)
        )
        is_hearsay = self.hops.take(indexes) > 0
        if opens.any() and self._viewer.npc != EVERYONE:
            # To whoever else knows of it, a promise is a memory like any other.
            people = self.arrays.people
            is_theirs = self.among(people.addressed_to(self._viewer.npc_ids)).take(indexes)
            opens &= np.where(self.read(people.has_addressees, indexes), is_theirs, ~is_hearsay)
        beliefs = Beliefs(Statements(indexes, numbers, claims, opens, self.is_lie.take(indexes), is_hearsay, spoken))
        if facts.marked_sources:
            pairs = self.indexes_of(facts.retold(self.arrays.visibility.row_of))
            beliefs.follow(*pairs[(pairs < self.count).all(axis=1)].T)
        return beliefs

    @cached_property
    def is_lie(self) -> Mask:
        """What this NPC knows to be false."""
        lies = self.arrays.people.lies_known_to(self._viewer.npc_ids)
        return self.among(lies) if len(lies) else np.zeros(self.count, bool)

    @cached_property
    def hops(self) -> NDArray[np.int32]:
        """0 for what was witnessed."""
        hops = np.zeros(self.count + 1, np.int32)
        if self._heard:
            hops[self.indexes_of(np.array(list(self._heard)))] = [heard.hops for heard in self._heard.values()]
        return hops[:-1]

    @cached_property
    def forms(self) -> NDArray[np.int32]:
        forms = self.read(self.arrays.forms)
        if self.is_lie.any():  # A lie is no repeat of the same words when they were true.
            forms[self.is_lie] += forms.max() + 1
        return forms

    @cached_property
    def copies(self) -> Indexes:
        """How many have each one's form, itself included."""
        return np.bincount(self.forms).take(self.forms)

    def _said_to(self, row: int) -> Sequence[str]:
        """Those whom its "you" means, unless this NPC is one of them."""
        entry = self.arrays.entries[row]
        if entry.to:
            return entry.to if set(self._viewer.npc_ids).isdisjoint(entry.to) else ()
        witnesses = self.arrays.visibility.witnesses_of(row)
        there = witnesses.named | ((witnesses.others or frozenset()) - witnesses.away)
        return sorted(there) if len(there) == 1 or entry.open else ()

    @cached_property
    def _outdated(self) -> Mask:
        return self.among(self.rows[self.beliefs.outdated])

    @cached_property
    def _open(self) -> Mask:
        return self.among(self.rows[self.beliefs.open])

    @cached_property
    def _index_of_row(self) -> Indexes:
        indexes = np.full(len(self.corpus), self.count)
        indexes[self.rows] = np.arange(self.count)
        return indexes


def visible_to(viewer: Viewer, arrays: JournalArrays) -> Visible:
    return Visible(arrays, *arrays.known_to(viewer), viewer)


def embed_if_few(visible: Visible, embedder: Embedder | None) -> int:
    """Spares the newest memories the wait for a worker. Returns how many are left to be matched by words."""
    arrays = visible.arrays
    waiting = visible.rows[~visible.read(arrays.embedded)]
    if embedder is None or len(waiting) > effort.MOST_TEXTS_ON_THE_SPOT:
        return len(waiting)
    entries = {row: arrays.entries[row] for row in waiting.tolist()}
    quick = effort.quick_ones({row: embedding_text(entry.speaker, entry.text) for row, entry in entries.items()})
    arrays.set_vectors({row: embed_memory(embedder, text) for row, text in quick.items()})
    return len(waiting) - len(quick)
