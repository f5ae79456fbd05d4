"""Gives stored texts their vectors, and forgets those of texts that are gone.

An app declares each kind of text as a `TextKind`, and registers it in a module `embedded.py` at its top.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from django.db.models import Exists, F, Model, OuterRef, QuerySet
from django.db.models.lookups import Exact
from django.utils.module_loading import autodiscover_modules

from memoryhub.core.batches import batched, count_within
from memoryhub.core.jobs.queue import JobKind, enqueue_once
from memoryhub.core.jobs.runner import runs
from memoryhub.core.models import Job
from memoryhub.core.transactions import write_transaction
from memoryhub.search import current_model, effort, index
from memoryhub.search.embedder import Embedder
from memoryhub.search.models import Vector
from memoryhub.search.packing import Vectors
from memoryhub.search.vectors import VectorSet

Row = TypeVar("Row")


class Backlog(NamedTuple):
    """Whose texts a job embeds: a world's, or one game's."""

    world_id: int
    game_id: int | None = None


@dataclass(frozen=True)
class Batch:
    """The texts that are next in a backlog."""

    texts: list[str]
    # Given the new vectors by text hash, stores them and notes the progress. False has the batch read again.
    save: Callable[[dict[str, Vectors]], bool]
    rows: int  # how many it brings up to date
    is_last: bool


class Progress(NamedTuple):
    rows: int
    is_done: bool


class TextKind(ABC):
    """A kind of text that is searched by meaning: which of its rows wait for vectors, and how progress is noted."""

    name: str  # stored with each vector
    plural: str  # as `reindex` reports it
    model: type[Model]  # has `world` and an indexed `text_hash`; a vector is kept while one of its rows has the hash
    job: JobKind  # kinds may share one
    # A long backlog goes to the back of the queue after each batch, so that others get their turn.
    batch_size = 256

    @abstractmethod
    def count(self) -> int:
        """How many texts there are to embed, in all worlds."""

    @abstractmethod
    def next_batch(self, backlog: Backlog, vector_set: VectorSet) -> Batch | None:
        """Its texts are those of `take_batch`. None when there is no progress to note."""

    @abstractmethod
    def behind(self, embedder: str) -> Iterable[Backlog]:
        """The backlogs to queue because another model embedded them last, or none did."""

    @abstractmethod
    def start_over(self, world_id: int) -> None:
        """Notes that nothing is embedded, in the transaction that discards the world's vectors."""

    def take_batch(self, waiting: QuerySet[Any, Row], text_of: Callable[[Row], str]) -> tuple[list[Row], bool]:
        """The first rows, as many as a batch holds by number and by length, and whether they are the last."""
        read = list(waiting[: self.batch_size])
        rows = read[: max(1, count_within(effort.CHARACTERS_PER_BATCH, map(text_of, read)))]
        return rows, len(rows) == len(read) < self.batch_size

    def embed(self, embedder: Embedder, text: str) -> Vectors:
        return embedder.embed(text)

    def backlogs(self, world_id: int) -> list[Backlog]:
        return [Backlog(world_id)]

    def writing(self, world_id: int) -> AbstractContextManager[None]:
        """The transaction in which a batch is saved, or vectors are forgotten."""
        return write_transaction()

    def after_backup_restored(self) -> None:  # noqa: B027
        """Drops any note of progress that does not hold in another database."""


_registered: dict[str, TextKind] = {}


def register(kind: TextKind) -> None:
    _registered[kind.name] = kind
    runs(kind.job)(_run_job)


def text_kinds() -> list[TextKind]:
    """Those of every app, in the order of `INSTALLED_APPS`."""
    autodiscover_modules("embedded")
    return list(_registered.values())


def request_embedding(job: JobKind, backlog: Backlog) -> None:
    if backlog.game_id is None:
        enqueue_once(job, world_id=backlog.world_id, subject=backlog.world_id)
    else:
        enqueue_once(job, world_id=backlog.world_id, subject=backlog.game_id, payload={"game": backlog.game_id})


def embed_batch(kind: TextKind, backlog: Backlog) -> Progress:
    embedder = current_model.require_embedder()
    vector_set = VectorSet(backlog.world_id, kind.name, embedder.identity)
    batch = kind.next_batch(backlog, vector_set)
    if batch is None:
        return Progress(0, is_done=True)
    missing = vector_set.lacking(batch.texts)
    vectors = dict(zip(missing, embedder.embed_many(missing.values(), kind.embed), strict=True))
    with kind.writing(backlog.world_id):
        saved = batch.save(vectors)
    return Progress(batch.rows, batch.is_last) if saved else Progress(0, is_done=False)


def follow_the_model() -> None:
    """Queues whatever the current model has not embedded."""
    identity = current_model.identity()
    if not identity:
        return
    for kind in text_kinds():
        for backlog in kind.behind(identity):
            request_embedding(kind.job, backlog)


def forget_unused_vectors(world_id: int) -> None:
    """Forgets every vector of a text that the world no longer holds, in small transactions."""
    for kind in text_kinds():
        in_use = _rows_of(kind, world_id).filter(text_hash=OuterRef("text_hash"))
        unused = Vector.objects.filter(~Exists(in_use), world_id=world_id, shelf=kind.name)
        for text_hashes in batched(list(unused.values_list("text_hash", flat=True))):
            with kind.writing(world_id):
                forget_if_unused(kind, world_id, text_hashes)


def forget_if_unused(kind: TextKind, world_id: int, text_hashes: Iterable[str]) -> int:
    """Forgets the vectors of those texts that no row holds, and returns how many. Call it in `kind.writing`."""
    unused = set(text_hashes)
    for batch in batched(list(unused)):
        in_use = _rows_of(kind, world_id).filter(text_hash__in=batch)
        unused.difference_update(in_use.values_list("text_hash", flat=True).distinct())
    return index.forget(world_id, kind.name, sorted(unused))


def _rows_of(kind: TextKind, world_id: int) -> QuerySet[Any]:
    # Adding 0 keeps SQLite from going through the whole world's index for each text.
    return kind.model._base_manager.filter(Exact(F("world__id") + 0, world_id))


def _run_job(job: Job) -> None:
    backlog = Backlog(job.world_id, job.payload.get("game"))
    for kind in _registered.values():
        if kind.job.name == job.kind and not embed_batch(kind, backlog).is_done:
            request_embedding(kind.job, backlog)
