from collections.abc import Iterable
from contextlib import nullcontext
from functools import cache

from gamemem.cache.arrays import JournalArrays, StoredRow
from gamemem.knowledge.viewer import Viewer
from gamemem.knowledge.visibility import Audience
from gamemem.prompt.budget import Size
from gamemem.prompt.lines import Entry
from gamemem.retrieval.pipeline import retrieve
from gamemem.retrieval.request import RECALL, Request
from memoryhub.search.corpus import Document, embedding_text
from memoryhub.search.reading.queries import of_questions
from memoryhub.search.spoken_lines import embed_memory

VIEWER = Viewer("hilda", "wren", npc_ids=("hilda",), party=(("wren",),), private_to=frozenset(["wren"]))


@cache
def vectors_of(embedder, speaker, text):
    return embed_memory(embedder, embedding_text(speaker, text))


def stored(place, document, vectors=None, **audience):
    fields = {name: getattr(document, name) for name in ("speaker", "occurred_at", "time_label", "fact")}
    entry = Entry(str(place), document.text, **fields)
    return StoredRow(
        place, place, entry, Audience._make(map({"id": entry.id, **audience}.get, Audience._fields)), vectors
    )


def request_for(queries, configuration=RECALL, embedder=None, room=None, **more):
    return Request(
        configuration, VIEWER, queries, embedder, room or Size.budget(), {"memories": ""}, explain=True, **more
    )


class Journal:
    """A game that is all visible. Memories in `pending` have no vectors yet."""

    def __init__(self, embedder, memories: Iterable[str | Document], pending: Iterable[str] = ()):
        self.embedder, self.arrays, self.waiting = embedder, JournalArrays(), set(pending)
        self.add(*memories)

    def add(self, *memories):
        rows = []
        for place, memory in enumerate(memories, len(self.arrays.entries)):
            document = Document(memory) if isinstance(memory, str) else memory
            has_vectors = self.embedder and document.text not in self.waiting
            rows.append(
                stored(
                    place, document, vectors_of(self.embedder, document.speaker, document.text) if has_vectors else None
                )
            )
        if rows:
            self.arrays.add(rows)

    def candidates(self, *texts):
        """Best first. The request gets no model, which would embed what is pending."""
        return retrieve(nullcontext(self.arrays), request_for(of_questions(texts, self.embedder), limit=10)).trace[
            "candidates"
        ]

    def best(self, *queries: str, count: int = 10) -> list[str]:
        return [candidate["text"] for candidate in self.candidates(*queries)[:count]]

    def first(self, *queries: str) -> str:
        return self.best(*queries)[0]
