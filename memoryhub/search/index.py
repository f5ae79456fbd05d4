"""Keeps Chroma in step with the vectors in SQL."""

import uuid
from contextlib import suppress

import numpy as np

from memoryhub.core.errors import StorageUnavailable
from memoryhub.core.transactions import write_transaction
from memoryhub.search import chroma
from memoryhub.search.models import Collection, Vector
from memoryhub.search.packing import unpack
from memoryhub.search.vectors import Shelf

# With up to a few dozen passages a text, this stays under Chroma's limit of 5,461 vectors a request.
TEXTS_PER_REQUEST = 100
REQUESTS_PER_JOB = 10


def send_some(shelf: Shelf) -> bool:
    """Sends Chroma part of what it lacks of a shelf. True when that was all."""
    collection = _open(shelf)
    for _ in range(REQUESTS_PER_JOB):
        waiting = list(shelf.rows().filter(indexed=False).order_by("id")[:TEXTS_PER_REQUEST])
        if waiting:
            passages = [unpack(row.data) for row in waiting]
            ids = [f"{row.text_hash}:{n}" for row, own in zip(waiting, passages, strict=True) for n in range(len(own))]
            chroma.upsert(collection.chroma_id, ids, np.concatenate(passages))
            with write_transaction():
                Vector.objects.filter(id__in=[row.id for row in waiting]).update(indexed=True)
        if len(waiting) < TEXTS_PER_REQUEST:
            return True
    return False


def repair() -> None:
    """Notices collections that Chroma has lost, and has them sent again."""
    with suppress(StorageUnavailable):
        for known in Collection.objects.all():
            _open(Shelf(known.world_id, known.shelf, known.embedder))


def discard_world(world_id: int) -> None:
    """Forgets a world's vectors, under every model, and empties its collections."""
    with write_transaction():
        Vector.objects.filter(world_id=world_id).delete()
        Collection.objects.filter(world_id=world_id).update(chroma_id="")


def _open(shelf: Shelf) -> Collection:
    """The shelf's collection. If Chroma had to create it, the whole shelf is queued to be sent."""
    collection = Collection.objects.filter(**shelf.filter).first()
    if collection is None:
        with write_transaction():
            # A random name keeps installations that share a Chroma server apart.
            name = f"memoryhub-{shelf.name}-{uuid.uuid4().hex}"
            collection = Collection.objects.get_or_create(**shelf.filter, defaults={"name": name})[0]
    if not collection.chroma_id:
        # Whatever Chroma still has under this name was discarded, perhaps while Chroma was down.
        with suppress(chroma.NoSuchCollection):
            chroma.drop_collection(collection.name)
    chroma_id = chroma.open_collection(collection.name)
    if chroma_id != collection.chroma_id:
        collection.chroma_id = chroma_id
        with write_transaction():
            collection.save(update_fields=["chroma_id"])
            shelf.rows().filter(indexed=True).update(indexed=False)
            shelf.request_indexing()
    return collection
