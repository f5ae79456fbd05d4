from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int = 500) -> Iterator[list[Item]]:
    """Lists of at most `size` items. The default stays under SQLite's limit on parameters."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def count_within(characters: int, texts: Iterable[str]) -> int:
    """How many of the texts, from the first, have at most so many characters together."""
    return sum(total <= characters for total in accumulate(map(len, texts)))
