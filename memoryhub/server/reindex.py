"""Rebuilds everything that is derived from the texts in SQL."""

from collections.abc import Callable

from memoryhub.core.models import World
from memoryhub.core.transactions import write_transaction
from memoryhub.search import index
from memoryhub.search.embedding import embed_batch, text_kinds


def count_texts() -> dict[str, int]:
    """How many there are to embed, by what they are called."""
    return {kind.plural: kind.count() for kind in text_kinds()}


def reindex_world(world: World, advance: Callable[[int], None]) -> None:
    """Embeds here, and leaves it to jobs to fill Chroma. Were this stopped midway, jobs would do the rest too."""
    kinds = text_kinds()
    with write_transaction():
        for kind in kinds:
            kind.start_over(world.pk)
        index.discard_world(world.pk)
    for kind in kinds:
        for backlog in kind.backlogs(world.pk):
            is_done = False
            while not is_done:
                rows, is_done = embed_batch(kind, backlog)
                advance(rows)
