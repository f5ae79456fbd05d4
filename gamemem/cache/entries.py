"""The entries of a game, packed into bytes. As objects they take over twice the memory, and are slow to load."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any

import numpy as np
import orjson

from gamemem.prompt.lines import Entry
from memoryhub.search.corpus import Column, Rows

_TIME = Entry._fields.index("occurred_at")
_DEFAULTS = [Entry._field_defaults.get(name, ...) for name in Entry._fields]


class Entries:
    def __init__(self) -> None:
        self._json = Column(np.uint8)
        self._bounds = Column(np.int64)
        self._bounds.extend([0])

    def __len__(self) -> int:
        return len(self._bounds.values) - 1

    def __getitem__(self, row: int) -> Entry:
        bounds = self._bounds.values
        return _entry_of(orjson.loads(self._json.values.data[bounds.item(row) : bounds.item(row + 1)]))

    def take(self, rows: Rows) -> list[Entry]:
        bounds, json = self._bounds.values, self._json.values.data
        spans = zip(bounds.take(rows).tolist(), bounds.take(rows + 1).tolist(), strict=True)
        return list(map(_entry_of, orjson.loads(b"[%b]" % b",".join([json[start:end] for start, end in spans]))))

    @property
    def nbytes(self) -> int:
        return self._json.nbytes + self._bounds.nbytes

    def extend(self, entries: Sequence[Entry]) -> None:
        packed = list(map(_packed, entries))
        self._bounds.extend(list(accumulate(map(len, packed), initial=len(self._json.values)))[1:])
        self._json.extend(np.frombuffer(b"".join(packed), np.uint8))


def _packed(entry: Entry) -> bytes:
    """Without the defaults at its end, which are most of its fields."""
    end = len(entry)
    while entry[end - 1] is _DEFAULTS[end - 1]:
        end -= 1
    return orjson.dumps(entry[:end])


def _entry_of(values: list[Any]) -> Entry:
    values += _DEFAULTS[len(values) :]
    if values[_TIME]:
        values[_TIME] = datetime.fromisoformat(values[_TIME])
    return Entry._make(values)
