from collections.abc import Iterable
from functools import cache

import numpy as np

from memoryhub.search.corpus import Corpus, Document, embedding_text
from memoryhub.search.embedder import Embedder
from memoryhub.search.neighbours import link
from memoryhub.search.packing import Vectors
from memoryhub.search.ranking import Query, Ranking, rank


@cache
def vectors_of(embedder: Embedder, speaker: str | None, text: str) -> Vectors:
    return embedder.embed(embedding_text(speaker, text))


class Journal:
    """A corpus that is all visible. Memories in `pending` have no vectors yet."""

    def __init__(self, embedder: Embedder | None, memories: Iterable[str | Document], pending: Iterable[str] = ()):
        self.embedder = embedder
        self.documents = [Document(memory) if isinstance(memory, str) else memory for memory in memories]
        self.corpus = Corpus()
        self.rows = np.array(self.corpus.extend(self.documents), np.intp)
        waiting = set(pending)
        for row, document in enumerate(self.documents):
            if embedder and document.text not in waiting:
                self.corpus.set_vectors({row: vectors_of(embedder, document.speaker, document.text)})

    def rank(self, *texts: str) -> Ranking:
        queries = [
            Query(text, self.embedder.embed_query(text) if self.embedder else None, 0.5**place)
            for place, text in enumerate(texts)
        ]
        return rank(self.corpus, self.rows, queries, link(self.corpus, self.rows, "time"))

    def best(self, *queries: str, count: int = 10) -> list[str]:
        order = np.argsort(-self.rank(*queries).scores, kind="stable")
        return [self.documents[index].text for index in order[:count]]

    def first(self, *queries: str) -> str:
        return self.best(*queries)[0]
