"""Recall: the few memories that matter to a question, for one NPC and one player, within a budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, Self, TypedDict

import numpy as np
from numpy.typing import NDArray

from gamemem.games.revisions import GameRef
from gamemem.models import Game
from gamemem.recall import ranked, replies, seeds
from gamemem.recall.arrays import JournalArrays
from gamemem.recall.budget import Size
from gamemem.recall.cache import journals
from gamemem.recall.candidates import Candidates
from gamemem.recall.visibility import Viewer
from memoryhub.core.limits import MAX_BATCH
from memoryhub.search import current_model
from memoryhub.search.corpus import Rows, embedding_text
from memoryhub.search.embedder import Embedder
from memoryhub.search.neighbours import Order, link
from memoryhub.search.ranking import Query, rank

DEFAULT_LIMIT = 10
QUERY_WEIGHTS = (1, 0.5, 0.25, 0.125)
MOST_EMBEDDED_ON_THE_SPOT = 8
STRATEGIES = {"ranked": ranked.select, "seeds": seeds.select}


class RecallReply(TypedDict):
    text: str
    groups: list[replies.RecalledGroup]
    lore: list[dict[str, Any]]
    pending: int
    trace: NotRequired[replies.Trace]


@dataclass(frozen=True)
class Search:
    """What to look for in a journal, and as whom."""

    queries: Sequence[Query]
    embedder: Embedder | None
    viewer: Viewer
    strategy: str
    neighbours: Order
    explain: bool

    @classmethod
    def of(cls, texts: Sequence[str], options: Mapping[str, Any], weights: Sequence[float] = QUERY_WEIGHTS) -> Self:
        """`options` are those of `RecallOptions`. The queries are embedded here, once and outside any lock."""
        embedder = current_model.embedder()
        queries = [
            Query(text, embedder.embed_query(text) if embedder else None, weight)
            for text, weight in zip(texts, weights, strict=False)
        ]
        viewer = Viewer(options.get("npc"), options.get("player"), options.get("before_turn"))
        return cls(queries, embedder, viewer, options["strategy"], options["neighbours"], options["explain"])


@dataclass(frozen=True)
class Found:
    lines: list[str]
    groups: list[replies.RecalledGroup]
    pending: int
    trace: replies.Trace | None


def recall(ref: GameRef, request: Mapping[str, Any]) -> RecallReply:
    """`request` is a valid `RecallRequest`."""
    room = Size.budget(request.get("max_chars"), request.get("max_tokens"))
    limit = request.get("limit", DEFAULT_LIMIT if room == Size.budget() else MAX_BATCH)
    found = search_journal(ref.find(), Search.of(request["queries"], request), limit=limit, room=room)
    reply = RecallReply(text="\n".join(found.lines), groups=found.groups, lore=[], pending=found.pending)
    if found.trace:
        reply["trace"] = found.trace
    return reply


def search_journal(game: Game | None, search: Search, *, limit: int, room: Size) -> Found:
    """Everything after `visible_to` sees only the rows that the viewer may."""
    with journals.current(game, search.embedder.identity if search.embedder else "") as arrays:
        rows = arrays.visible_to(search.viewer)
        pending = _embed_if_few(arrays, rows, search.embedder)
        links = link(arrays.corpus, rows, search.neighbours)
        ranking = rank(arrays.corpus, rows, search.queries, links)
        scores = _with_pins_first(ranking.scores, arrays.pinned.values[rows])
        candidates = Candidates(scores, links, lambda index: arrays.entries[rows[index]])
        selection = STRATEGIES[search.strategy](candidates, limit, room)
        return Found(
            lines=replies.lines_of(candidates, selection),
            groups=replies.groups_of(candidates, selection),
            pending=pending,
            trace=replies.trace_of(candidates, selection, ranking, search.queries) if search.explain else None,
        )


def _embed_if_few(arrays: JournalArrays, rows: Rows, embedder: Embedder | None) -> int:
    """Spares the newest memories the wait for a worker. Returns how many rows are left to be matched by words."""
    waiting = rows[~arrays.embedded.values[rows]]
    if embedder is None or len(waiting) > MOST_EMBEDDED_ON_THE_SPOT:
        return len(waiting)
    for row in waiting.tolist():
        entry = arrays.entries[row]
        arrays.set_vectors(row, embedder.embed(embedding_text(entry.speaker, entry.text)))
    return 0


def _with_pins_first(scores: NDArray[np.float64], pinned: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Lifts the pins above every other score, the newest highest."""
    if not pinned.any():
        return scores
    lifted = scores.copy()
    lifted[pinned] = np.ceil(scores.max()) + np.arange(1, pinned.sum() + 1)
    return lifted
