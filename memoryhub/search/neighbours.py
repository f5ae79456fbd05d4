"""Which visible memory comes before and after each one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from memoryhub.search.corpus import Corpus, Rows

Order = Literal["time", "character"]

NONE = -1


@dataclass(frozen=True, slots=True)
class Links:
    """Indexes into the rows that were linked, or `NONE`."""

    before: NDArray[np.intp]
    after: NDArray[np.intp]


def link(corpus: Corpus, rows: Rows, order: Order) -> Links:
    """Join each row to the next in the journal (`time`), or to the next with the same speaker (`character`)."""
    count = len(rows)
    if order == "time" or not count:
        after = np.arange(1, count + 1)
        after[-1:] = NONE
        return Links(np.arange(-1, count - 1), after)

    speakers = corpus.speakers.values[rows]
    # In 16 bits or fewer, numpy's stable sort is a radix sort.
    by_speaker = np.argsort(speakers.astype(np.min_scalar_type(speakers.max())), kind="stable")
    earlier, later = by_speaker[:-1], by_speaker[1:]
    same = speakers[earlier] == speakers[later]
    links = Links(np.full(count, NONE), np.full(count, NONE))
    links.before[later] = np.where(same, earlier, NONE)
    links.after[earlier] = np.where(same, later, NONE)
    return links
