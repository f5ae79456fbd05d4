"""The vectors kept in SQL, from which Chroma and every cache are built."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from django.conf import settings
from django.db.models import QuerySet

from memoryhub.core.batches import batched
from memoryhub.core.jobs.queue import JobKind, enqueue, is_waiting
from memoryhub.core.row_writing import insert_all
from memoryhub.queues import BULK
from memoryhub.search.models import Vector
from memoryhub.search.packing import Vectors, pack, unpack

INDEX = JobKind("index", queue=BULK, transient=True, unhurried=True)
TEXTS_PER_PAGE = 2000


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def private_hash(text_hash: str, packed: bytes) -> str:
    """Names vectors that came from outside and may be false. No text has this hash, so no other row finds them."""
    return f"x{hashlib.sha256(text_hash.encode() + packed).hexdigest()[:31]}"


@dataclass(frozen=True)
class VectorSet:
    """The vectors of one kind of text, in one world, under one model. Only those of one set are ever compared."""

    world_id: int
    text_kind: str
    embedder: str

    @property
    def filter(self) -> dict[str, int | str]:
        return {"world_id": self.world_id, "shelf": self.text_kind, "embedder": self.embedder}

    @property
    def is_for_chroma(self) -> bool:
        return self.text_kind in settings.KINDS_IN_CHROMA

    def rows(self) -> QuerySet[Vector]:
        return Vector.objects.filter(**self.filter)

    def pages_not_in_chroma(self) -> Iterator[tuple[list[str], list[bytes]]]:
        """Text hashes and their packed vectors. Each page is a query of its own, so that no read stays open."""
        rows, after = self.rows().filter(indexed=False).order_by("id").values_list("id", "text_hash", "data"), 0
        while page := list(rows.filter(id__gt=after)[:TEXTS_PER_PAGE]):
            yield [row[1] for row in page], [bytes(row[2]) for row in page]
            after = page[-1][0]

    def load(self, hashes: Iterable[str]) -> dict[str, Vectors]:
        return {
            text_hash: unpack(data)
            for batch in batched(hashes)
            for text_hash, data in self.rows().filter(text_hash__in=batch).values_list("text_hash", "data")
        }

    def lacking(self, texts: Iterable[str]) -> dict[str, str]:
        """Those that have no vectors here, by their hashes."""
        missing = {hash_text(text): text for text in texts}
        for batch in batched(list(missing)):
            for text_hash in self.rows().filter(text_hash__in=batch).values_list("text_hash", flat=True):
                del missing[text_hash]
        return missing

    def store(self, vectors: Mapping[str, Vectors]) -> None:
        """Call it in a write transaction."""
        self.store_packed({key: pack(each) for key, each in vectors.items()})

    def store_for(self, texts: Mapping[str, str], embedded: Mapping[str, Vectors]) -> None:
        """As `store`, for rows that may have a `private_hash`. `texts` are by the rows' hashes."""
        private = {name: plain for name, text in texts.items() if name != (plain := hash_text(text))}
        known = {**self.load(private.values()), **embedded}
        self.store({**embedded, **{name: known[plain] for name, plain in private.items() if plain in known}})

    def store_packed(self, vectors: Mapping[str, bytes]) -> None:
        if vectors:
            rows = [Vector(**self.filter, text_hash=key, data=vectors[key]) for key in sorted(vectors)]
            insert_all(rows, ignore_conflicts=True)
            self.request_indexing()

    def request_indexing(self) -> None:
        subject = f"{self.world_id}:{self.text_kind}:{self.embedder}"
        # Locking the job would make all of a world's writers take turns. `index.repair` finds what it misses.
        if self.is_for_chroma and not is_waiting(INDEX, subject):
            payload = {"shelf": self.text_kind, "embedder": self.embedder}
            enqueue(INDEX, world_id=self.world_id, subject=subject, payload=payload)
