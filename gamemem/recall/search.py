"""What to look for, and as whom."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

from gamemem.knowledge.viewer import Viewer
from memoryhub.search import current_model
from memoryhub.search.embedder import Embedder
from memoryhub.search.neighbours import Order
from memoryhub.search.packing import Vectors
from memoryhub.search.ranking import Query

QUERY_WEIGHTS = (1, 0.5, 0.25, 0.125)


class Questions(NamedTuple):
    texts: Sequence[str]
    weights: Sequence[float] = QUERY_WEIGHTS
    embedded: int = len(QUERY_WEIGHTS)  # the rest are matched by words alone
    earlier: int = 0  # so many at the end are not questions, but what was said before


# A dialogue's earlier lines come again with every call.
@lru_cache(maxsize=1024)
def _embed_query(embedder: Embedder, text: str) -> Vectors:
    return embedder.embed_query(text)


@dataclass(frozen=True)
class Search:
    queries: Sequence[Query]
    embedder: Embedder | None
    viewer: Viewer
    strategy: str
    neighbours: Order
    explain: bool
    said: Sequence[str] = ()  # the dialogue's messages, latest first
    earlier: int = 0

    @classmethod
    def of(cls, questions: Questions, viewer: Viewer, options: Mapping[str, Any], said: Sequence[str] = ()) -> Self:
        """`options` are those of `RecallOptions`. The queries are embedded here, once and outside any lock."""
        embedder = current_model.embedder()
        queries = [
            Query(text, _embed_query(embedder, text) if embedder and place < questions.embedded else None, weight)
            for place, (text, weight) in enumerate(zip(questions.texts, questions.weights, strict=False))
        ]
        strategy, neighbours, explain = options["strategy"], options["neighbours"], options["explain"]
        return cls(queries, embedder, viewer, strategy, neighbours, explain, said, questions.earlier)

    @property
    def model(self) -> str:
        return self.embedder.identity if self.embedder else ""
