"""Keeps recently used games in this process, under a memory cap."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.conf import settings

from gamemem.models import Game
from gamemem.recall.arrays import JournalArrays
from gamemem.recall.loading import LoadedJournal


@dataclass
class _Place:
    in_use: threading.Lock = field(default_factory=threading.Lock)
    journal: LoadedJournal | None = None
    nbytes: int = 0


class JournalCache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._places: OrderedDict[int, _Place] = OrderedDict()  # least recently used first
        self.nbytes = 0

    @contextmanager
    def current(self, game: Game | None, embedder: str) -> Iterator[JournalArrays]:
        """The game's arrays, at least as new as `game`, for one thread at a time."""
        if game is None:
            yield JournalArrays()
            return
        with self._lock:
            place = self._places.setdefault(game.pk, _Place())
            self._places.move_to_end(game.pk)
        with place.in_use:
            # Taken out while it changes, so that a failed read leaves no half-loaded arrays behind.
            journal, place.journal = place.journal, None
            if journal is None or not journal.can_follow(game, embedder):
                journal = LoadedJournal(game, embedder)
            journal.catch_up(game)
            place.journal = journal
            self._account(game.pk, place, journal.arrays.nbytes)
            yield journal.arrays

    def _account(self, game_id: int, place: _Place, nbytes: int) -> None:
        with self._lock:
            if self._places.get(game_id) is place:
                self.nbytes += nbytes - place.nbytes
                place.nbytes = nbytes
            # The last game stays even if it alone is over the cap: it would only be loaded again.
            while self.nbytes > settings.RECALL_CACHE_BYTES and len(self._places) > 1:
                self.nbytes -= self._places.popitem(last=False)[1].nbytes


journals = JournalCache()
