"""What a strategy chooses from, and what it hands back. Memories are named by their index among the visible ones."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gamemem.recall.budget import Size
from gamemem.recall.lines import Entry, piece
from memoryhub.search.neighbours import Links

# Once this many memories have not fitted, what is left of the budget is too small to be worth the search.
MOST_MISSES = 30
LINE_BREAK = Size.of("\n")


@dataclass(frozen=True)
class Candidates:
    scores: NDArray[np.float64]
    links: Links
    entry: Callable[[int], Entry]
    marker: str = ""
    # Of memories with one identity, only one is picked.
    identity: Callable[[int], Hashable] = int

    def best_first(self) -> Iterator[int]:
        """Ties go by journal order. Sorts only as far as it is read."""
        done, wanted = 0, 64
        while done < len(self.scores):
            floor = np.partition(self.scores, -wanted)[-wanted] if wanted < len(self.scores) else -np.inf
            best = np.flatnonzero(self.scores >= floor)
            ordered = best[np.argsort(-self.scores[best], kind="stable")][:wanted]
            yield from ordered[done:].tolist()
            done, wanted = len(ordered), wanted * 8

    def size(self, index: int, previous: int | None = None) -> Size:
        """What a memory adds to the text when it follows `previous`, or else starts a line."""
        if previous is None:
            return Size.of(piece(self.entry(index), None, self.marker)) + LINE_BREAK
        return Size.of(piece(self.entry(index), self.entry(previous)))

    def line_size(self, members: Sequence[int]) -> Size:
        return sum(map(self.size, members, [None, *members]), Size())


@dataclass
class Group:
    seed: int
    members: list[int]


@dataclass
class Selection:
    """Groups best first, and for the trace, what happened on the way to them."""

    groups: list[Group] = field(default_factory=list)
    demotions: list[tuple[int, int]] = field(default_factory=list)  # a would-be seed, and the seed of its group
    dropped: list[int] = field(default_factory=list)
