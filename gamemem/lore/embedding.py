"""Gives a world's lore its vectors."""

import uuid

from django.db.models import Exists, OuterRef

from gamemem.models import Lorebook, LoreEntry
from memoryhub.celery import BULK
from memoryhub.core.jobs.queue import JobKind, enqueue_once
from memoryhub.core.transactions import write_transaction
from memoryhub.search import current_model
from memoryhub.search.vectors import Shelf

EMBED = JobKind("embed_lore", queue=BULK, transient=True)
SHELF = "lore"
ENTRIES_PER_JOB = 500


def request_embedding(world_id: int) -> None:
    enqueue_once(EMBED, world_id=world_id, subject=world_id)


def embed_some(world_id: int) -> int:
    """Embeds the next slice, and returns its size. A full one means that more may wait."""
    embedder = current_model.require_embedder()
    shelf = Shelf(world_id, SHELF, embedder.identity)
    stored = shelf.rows().filter(text_hash=OuterRef("text_hash"))
    waiting = LoreEntry.objects.filter(~Exists(stored), world_id=world_id, enabled=True)
    texts = list(waiting.values_list("text", flat=True)[:ENTRIES_PER_JOB])
    vectors = shelf.embed_missing(texts, embedder)
    with write_transaction():
        book = Lorebook.objects.filter(world_id=world_id)
        book.update(embedded_by=embedder.identity, **({"stamp": uuid.uuid4()} if vectors else {}))
        shelf.store(vectors)
    return len(texts)


def follow_the_model() -> None:
    if embedder := current_model.embedder():
        for world_id in Lorebook.objects.exclude(embedded_by=embedder.identity).values_list("world_id", flat=True):
            request_embedding(world_id)
