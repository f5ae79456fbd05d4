"""Gives a journal its vectors, in the order that its rows arrived."""

from django.db.models import Exists, OuterRef, QuerySet

from gamemem.models import Game, MemoryPresence
from memoryhub.celery import BULK
from memoryhub.core.jobs.queue import JobKind, enqueue_once
from memoryhub.core.models import Job
from memoryhub.core.transactions import write_transaction
from memoryhub.search import current_model
from memoryhub.search.corpus import embedding_text
from memoryhub.search.vectors import Shelf

EMBED = JobKind("embed_journal", queue=BULK, transient=True)
SHELF = "journal"
# A long journal goes to the back of the queue after each slice, so that other games get their turn.
ROWS_PER_JOB = 256
GAMES_AT_A_TIME = 25


def request_embedding(game: Game) -> None:
    enqueue_once(EMBED, world_id=game.world_id, subject=game.pk, payload={"game": game.pk})


def count_pending(game: Game) -> int:
    embedder = current_model.embedder()
    if embedder is None:
        return game.memory_count
    stored = Shelf(game.world_id, SHELF, embedder.identity).rows().filter(text_hash=OuterRef("version__text_hash"))
    return _beyond_the_mark(game, embedder.identity).filter(~Exists(stored)).count()


def embed_some(game_id: int) -> int:
    """Embeds the next slice of a game's journal, and returns its size. A full one means that more may wait."""
    embedder = current_model.require_embedder()
    game = Game.objects.filter(pk=game_id).first()
    if game is None:
        return 0
    waiting = _beyond_the_mark(game, embedder.identity).order_by("id")
    rows = list(waiting.values_list("id", "version__speaker", "version__text")[:ROWS_PER_JOB])
    if not rows and game.embedded_by == embedder.identity:
        return 0
    shelf = Shelf(game.world_id, SHELF, embedder.identity)
    vectors = shelf.embed_missing((embedding_text(speaker, text) for _, speaker, text in rows), embedder)
    with write_transaction():
        # The game may have been erased from, or reindexed, while the model ran.
        as_read = Game.objects.filter(
            pk=game.pk, epoch=game.epoch, embedded_by=game.embedded_by, embedded_through=game.embedded_through
        )
        if not as_read.update(embedded_by=embedder.identity, embedded_through=rows[-1][0] if rows else 0):
            return ROWS_PER_JOB
        shelf.store(vectors)
    return len(rows)


def follow_the_model() -> None:
    """Queues the games that were last embedded by another model, or never."""
    embedder = current_model.embedder()
    # While games are being embedded, most of those that are behind are in the queue already.
    if embedder is None or Job.objects.filter(kind=EMBED.name, status=Job.Status.QUEUED)[GAMES_AT_A_TIME:].exists():
        return
    behind = Game.objects.exclude(embedded_by=embedder.identity).filter(memory_count__gt=0)
    for game in behind[:GAMES_AT_A_TIME]:
        request_embedding(game)


def _beyond_the_mark(game: Game, embedder: str) -> QuerySet[MemoryPresence]:
    # Ids rise in the order of writing within one game, because its writers hold its lock.
    present: QuerySet[MemoryPresence] = MemoryPresence.objects.now(game)
    return present.filter(id__gt=game.embedding_mark(embedder), version__retracted=False)
