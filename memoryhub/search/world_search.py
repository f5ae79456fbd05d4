"""Search by meaning across a world. SQL decides what is visible and gives every score: Chroma at most proposes."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from django.db.models import Exists, F, Model, OuterRef, Q, QuerySet

from memoryhub.core.batches import batched
from memoryhub.core.errors import StorageUnavailable
from memoryhub.search import current_model, effort, index
from memoryhub.search.embedder import Embedder
from memoryhub.search.packing import Vectors, best_cosines
from memoryhub.search.vectors import VectorSet
from memoryhub.search.words import split_words, terms_of

Row = TypeVar("Row", bound=Model)

MOST_MATCHED_BY_WORDS = 2000
MOST_SCORED_DIRECTLY = 5000
MOST_FROM_CHROMA = 16_000
WIDENING = 4
DECIMALS = 6


@dataclass(frozen=True)
class Scope(Generic[Row]):
    """The rows that a search may see, and where their vectors are."""

    world_id: int
    text_kind: str
    rows: QuerySet[Row]
    # The text that was embedded for a row. Give `rows` the `select_related` that this needs.
    text_of: Callable[[Row], str]
    hash_field: str = "text_hash"
    embed: Callable[[Embedder, str], Vectors] = Embedder.embed  # as its kind does
    # Given a model's identity, the rows that may lack its vectors. It spares looking up every row's.
    maybe_unembedded: Callable[[str], Q] = lambda embedder: Q()

    def saying(self, text_hashes: Iterable[str]) -> QuerySet[Row]:
        return self.rows.filter(**{f"{self.hash_field}__in": text_hashes})


@dataclass(frozen=True)
class Matches:
    similarities: dict[str, float]  # by text hash, best first
    pending: int  # visible rows without vectors, which were matched by words


@dataclass(frozen=True)
class Hit(Generic[Row]):
    row: Row
    similarity: float


@dataclass(frozen=True)
class Found(Generic[Row]):
    hits: list[Hit[Row]]
    pending: int


def search(scope: Scope[Row], text: str, count: int) -> Found[Row]:
    """The most similar rows, best first. Of rows that say the same, the newest come first."""
    matches = match_texts(scope, text, count)
    hits: list[Hit[Row]] = []
    for text_hash, similarity in matches.similarities.items():
        if len(hits) < count:
            hits += [Hit(row, similarity) for row in scope.saying([text_hash]).order_by("-pk")[: count - len(hits)]]
    return Found(hits, matches.pending)


def match_texts(scope: Scope[Any], text: str, count: int) -> Matches:
    """The most similar distinct texts among the visible rows, for a caller that ranks the rows itself."""
    embedder = current_model.embedder()
    if embedder is None:
        return Matches(_best(_by_words(text, _newest_texts(scope, scope.rows)), count), scope.rows.count())

    # A text goes from unembedded to unsent to Chroma. Looking in that order misses none that moves meanwhile.
    vector_set = VectorSet(scope.world_id, scope.text_kind, embedder.identity)
    has_vector = Exists(vector_set.rows().filter(text_hash=OuterRef(scope.hash_field)))
    unembedded = scope.rows.filter(scope.maybe_unembedded(embedder.identity), ~has_vector)
    waiting = _newest_texts(scope, unembedded)
    query = embedder.embed_query(text)
    if vector_set.is_for_chroma:
        stored = _similarities(query, vector_set.load(_candidates(scope, vector_set, query, count)))
    else:
        stored = _scan(scope, vector_set, query, count)
    if not effort.is_quick(waiting.values()):
        return Matches(_best(_by_words(text, waiting) | stored, count), unembedded.count())
    fresh = _similarities(query, {text_hash: scope.embed(embedder, own) for text_hash, own in waiting.items()})
    passed_over = unembedded[MOST_MATCHED_BY_WORDS:].count() if waiting else 0
    return Matches(_best(fresh | stored, count), passed_over)


def _scan(scope: Scope[Any], vector_set: VectorSet, query: Vectors, count: int) -> dict[str, float]:
    """Exact, in time that grows with the set and in the memory of one page."""
    best: dict[str, float] = {}
    to_beat = -math.inf
    for text_hashes, packed in vector_set.pages_not_in_chroma():
        cosines = best_cosines(packed, query).astype(float).clip(max=1).round(DECIMALS)
        for places in batched(np.argsort(-cosines).tolist()):
            rivals = {text_hashes[place]: cosines.item(place) for place in places if cosines[place] >= to_beat}
            if not rivals:
                break
            best = _best(best | {text_hash: rivals[text_hash] for text_hash in _visible(scope, rivals)}, count)
            if len(best) == count:
                to_beat = min(best.values())
    return best


def _visible(scope: Scope[Any], text_hashes: Iterable[str]) -> Iterable[str]:
    return scope.saying(list(text_hashes)).order_by().values_list(scope.hash_field, flat=True).distinct()


def _candidates(scope: Scope[Any], vector_set: VectorSet, query: Vectors, count: int) -> set[str]:
    """Visible texts worth scoring: those that Chroma lacks, and its nearest or else the newest."""
    visible = Exists(scope.rows.filter(**{scope.hash_field: OuterRef("text_hash")}))
    unsent = vector_set.rows().filter(visible, indexed=False).order_by("-id").values_list("text_hash", flat=True)
    candidates = set(unsent[:MOST_SCORED_DIRECTLY])
    proposed: set[str] = set()
    with suppress(StorageUnavailable):
        proposed = _ask_chroma(scope, vector_set, query, count)
    if len(proposed) < count:
        candidates.update(scope.rows.order_by("-pk").values_list(scope.hash_field, flat=True)[:MOST_SCORED_DIRECTLY])
    return candidates | proposed


def _ask_chroma(scope: Scope[Any], vector_set: VectorSet, query: Vectors, count: int) -> set[str]:
    """Asks for more and more, until enough of the answer is visible."""
    checked: set[str] = set()
    visible: set[str] = set()
    asked = 2 * count  # Chroma's order is approximate, and a text may have several passages.
    while True:
        nearest = index.nearest(vector_set, query, asked)
        for batch in batched(set(nearest) - checked):
            visible.update(_visible(scope, batch))
        checked.update(nearest)
        if len(visible) >= count or len(nearest) < asked or asked >= MOST_FROM_CHROMA:
            return visible
        if not scope.rows.order_by()[MOST_SCORED_DIRECTLY:].exists():
            return visible  # Scoring every visible row is exact, and cheaper than asking again.
        asked = min(asked * WIDENING, MOST_FROM_CHROMA)


def _newest_texts(scope: Scope[Any], rows: QuerySet[Any]) -> dict[str, str]:
    newest = rows.annotate(searched_hash=F(scope.hash_field)).order_by("-pk")[:MOST_MATCHED_BY_WORDS]
    return {row.searched_hash: scope.text_of(row) for row in newest}


def _similarities(query: Vectors, vectors: Mapping[str, Vectors]) -> dict[str, float]:
    """A text is as similar as its best passage."""
    return {text_hash: min(float((passages @ query).max()), 1.0) for text_hash, passages in vectors.items()}


def _by_words(query: str, texts: Mapping[str, str]) -> dict[str, float]:
    """The cosine between sets of words, so that it can stand beside a cosine between vectors."""
    wanted = set(terms_of(split_words(query)))
    terms = ((text_hash, set(terms_of(split_words(text)))) for text_hash, text in texts.items())
    return {text_hash: len(wanted & own) / (math.sqrt(len(wanted) * len(own)) or 1) for text_hash, own in terms}


def _best(similarities: Mapping[str, float], count: int) -> dict[str, float]:
    ordered = sorted(similarities, key=lambda text_hash: (-similarities[text_hash], text_hash))
    return {text_hash: round(similarities[text_hash], DECIMALS) for text_hash in ordered[:count]}
