"""Finds the items of an earlier import in a new version of its file, in linear time."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from memoryhub.core.records.report import RESEMBLES, Report
from memoryhub.transfer.options import REPLACE

Candidate = TypeVar("Candidate")
Keys = Sequence[Hashable | None]


class Matching:
    """Each step pairs items that are still free and have equal keys. A key of None pairs with nothing."""

    def __init__(self) -> None:
        self.old_of: dict[int, int] = {}

    def unique(self, old: Keys, new: Keys) -> None:
        """Wherever they are, as long as the key is there once on each side."""
        in_old, in_new = Counter(old), Counter(new)
        self.anywhere([key if in_old[key] == in_new[key] == 1 else None for key in old], new)

    def in_place(self, old: Keys, new: Keys) -> None:
        """Only where they follow the same pair."""
        taken = {index: index for index in self.old_of.values()}
        self.anywhere(_with_predecessor(old, taken), _with_predecessor(new, self.old_of))

    def anywhere(self, old: Keys, new: Keys) -> None:
        taken = set(self.old_of.values())
        free: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, key in enumerate(old):
            if key is not None and index not in taken:
                free[key].append(index)
        for index, key in enumerate(new):
            if index not in self.old_of and free.get(key):
                self.old_of[index] = free[key].popleft()

    def vanished(self, count: int) -> list[int]:
        return sorted(set(range(count)).difference(self.old_of.values()))


class Likeness(NamedTuple):
    """Of a file to an earlier import."""

    score: float
    is_version: bool  # by enough evidence to change the earlier one unasked
    loses_nothing: bool  # it has all the texts of the earlier one


def earlier_version(likeness: Mapping[Candidate, Likeness], mode: str | None, report: Report) -> Candidate | None:
    """The import that a file is to update, if any. With `beside`, that is only one that it repeats or adds to."""
    if mode == REPLACE:
        # If it shares nothing with any, there must be only one.
        return most_alike({each: own.score or len(likeness) == 1 for each, own in likeness.items()})
    fitting = {each: own for each, own in likeness.items() if own.is_version and (mode is None or own.loses_nothing)}
    chosen = most_alike({each: own.score for each, own in fitting.items()})
    if chosen is None and mode is None and any(own.score for own in likeness.values()):
        report.skip("the file", RESEMBLES)
    return chosen


def most_alike(likeness: Mapping[Candidate, float]) -> Candidate | None:
    """The first of those with the highest likeness, if that is above 0."""
    alike = [candidate for candidate in likeness if likeness[candidate] > 0]
    return max(alike, key=lambda candidate: likeness[candidate], default=None)


def shared(old: Iterable[Hashable], new: Iterable[Hashable]) -> int:
    return (Counter(old) & Counter(new)).total()


def _with_predecessor(keys: Keys, paired: dict[int, int]) -> Keys:
    placed: list[Hashable | None] = []
    predecessor = -1
    for index, key in enumerate(keys):
        predecessor = paired.get(index, predecessor)
        placed.append(None if key is None or index in paired else (predecessor, key))
    return placed
