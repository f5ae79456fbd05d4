from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int = 500) -> Iterator[list[Item]]:
    """Lists of at most `size` items. The default stays under SQLite's limit on parameters."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
