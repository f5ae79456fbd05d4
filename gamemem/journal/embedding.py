"""A journal is embedded in the order that its rows arrived, and its game notes how far that has come."""

import uuid
from collections.abc import Collection, Sequence
from typing import NamedTuple, cast

from django.db.models import Exists, OuterRef, QuerySet, Sum

from gamemem.games.snapshot_requests import note_rewritten, request_snapshot
from gamemem.models import Game, Memory, MemoryPresence
from memoryhub.core.jobs.queue import JobKind
from memoryhub.core.models import Job
from memoryhub.core.prepared import PreparedQuery, Slot
from memoryhub.queues import BULK
from memoryhub.search import current_model, effort, embedding
from memoryhub.search.corpus import embedding_text
from memoryhub.search.embedder import Embedder
from memoryhub.search.embedding import Backlog, Batch, TextKind
from memoryhub.search.packing import Vectors
from memoryhub.search.spoken_lines import embed_memory
from memoryhub.search.vectors import VectorSet, hash_text

GAMES_AT_A_TIME = 25

_BETWEEN = PreparedQuery(
    lambda: MemoryPresence.objects.filter(
        game__id__exact=Slot("game"), id__gt=Slot("after"), id__lt=Slot("before")
    ).values_list("id")[:1]
)


class JournalTexts(TextKind):
    name = "journal"
    plural = "memories"
    model = Memory
    job = JobKind("embed_journal", queue=BULK, transient=True)

    def count(self) -> int:
        total: int = Game.objects.aggregate(total=Sum("memory_count", default=0))["total"]
        return total

    def embed(self, embedder: Embedder, text: str) -> Vectors:
        return embed_memory(embedder, text, in_bulk=True)

    def backlogs(self, world_id: int) -> list[Backlog]:
        game_ids = Game.objects.filter(world_id=world_id).values_list("pk", flat=True)
        return [Backlog(world_id, game_id) for game_id in game_ids]

    def next_batch(self, backlog: Backlog, vector_set: VectorSet) -> Batch | None:
        game = Game.objects.filter(pk=cast(int, backlog.game_id)).first()
        if game is None:
            return None
        beyond = _beyond_the_mark(game, vector_set.embedder)
        newest_id = beyond.order_by("-id").values_list("id", flat=True).first() or 0
        if not newest_id and game.embedded_by == vector_set.embedder:
            return None
        # After a restore or a fork, nearly all have their vectors.
        waiting = _without_vectors(beyond.filter(id__lte=newest_id), vector_set).order_by("id")
        columns = waiting.values_list("id", "version__speaker", "version__text", "version__text_hash")
        rows, is_last = self.take_batch(columns, lambda row: embedding_text(row[1], row[2]))
        texts = {text_hash: embedding_text(speaker, text) for _, speaker, text, text_hash in rows}
        last_id = newest_id if is_last else rows[-1][0]

        def save(vectors: dict[str, Vectors]) -> bool:
            # The game may have been erased from, or reindexed, while the model ran.
            unchanged = ("pk", "epoch", "deletions", "embedded_by", "embedded_through")
            as_read = Game.objects.filter(**{name: getattr(game, name) for name in unchanged})
            if not as_read.update(embedded_by=vector_set.embedder, embedded_through=last_id):
                return False
            vector_set.store_for(texts, vectors)
            if is_last:
                request_snapshot(game)
            return True

        return Batch(list(texts.values()), save, beyond.filter(id__lte=last_id).count(), is_last)

    def behind(self, embedder: str) -> list[Backlog]:
        # While games are being embedded, most of those that are behind are in the queue already.
        if Job.objects.filter(kind=self.job.name, status=Job.Status.QUEUED)[GAMES_AT_A_TIME:].exists():
            return []
        games = Game.objects.exclude(embedded_by=embedder).filter(memory_count__gt=0)
        return [Backlog(game.world_id, game.pk) for game in games[:GAMES_AT_A_TIME]]

    def start_over(self, world_id: int) -> None:
        note_rewritten(Game.objects.filter(world_id=world_id), embedded_by="", embedded_through=0, epoch=uuid.uuid4())

    def after_backup_restored(self) -> None:
        # The ids that a mark counts may be given out again in this database.
        Game.objects.update(embedded_by="", embedded_through=0)


JOURNAL = JournalTexts()


def request_embedding(game: Game) -> None:
    embedding.request_embedding(JOURNAL.job, Backlog(game.world_id, game.pk))


class Embedded(NamedTuple):
    """Texts that were embedded for a write, before it took the game's lock."""

    embedder: str
    vectors: dict[str, Vectors]  # by text hash


def embed_if_quick(texts: Collection[str]) -> Embedded | None:
    """A line of dialogue takes less to embed than a job takes to run, and the next recall needs it anyway."""
    embedder = current_model.embedder() if effort.is_quick(texts) else None
    if embedder is None:
        return None
    return Embedded(embedder.identity, {hash_text(text): embed_memory(embedder, text) for text in texts})


def store_or_request(game: Game, appended: Sequence[MemoryPresence], embedded: Embedded | None) -> None:
    """Sees to the vectors of what a change has just appended."""
    hashes = {presence.version.text_hash for presence in appended}
    if embedded and hashes <= embedded.vectors.keys():
        VectorSet(game.world_id, JOURNAL.name, embedded.embedder).store({key: embedded.vectors[key] for key in hashes})
        if not list(_BETWEEN.tuples(game=game.pk, after=game.embedding_mark(embedded.embedder), before=appended[0].id)):
            game.embedded_by, game.embedded_through = embedded.embedder, appended[-1].id
            return
    request_embedding(game)


def count_pending(game: Game) -> int:
    embedder = current_model.identity()
    if not embedder:
        return game.memory_count
    vector_set = VectorSet(game.world_id, JOURNAL.name, embedder)
    return _without_vectors(_beyond_the_mark(game, embedder), vector_set).count()


def _without_vectors(presences: QuerySet[MemoryPresence], vector_set: VectorSet) -> QuerySet[MemoryPresence]:
    return presences.filter(~Exists(vector_set.rows().filter(text_hash=OuterRef("version__text_hash"))))


def _beyond_the_mark(game: Game, embedder: str) -> QuerySet[MemoryPresence]:
    # Ids rise in the order of writing within one game, because its writers hold its lock.
    present: QuerySet[MemoryPresence] = MemoryPresence.objects.now(game)
    return present.filter(id__gt=game.embedding_mark(embedder), version__retracted=False)
