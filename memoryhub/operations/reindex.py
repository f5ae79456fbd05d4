"""Rebuilds everything that is derived from the texts in SQL."""

import uuid
from collections.abc import Callable

from gamemem.journal import embedding
from gamemem.models import Game
from memoryhub.core.models import World
from memoryhub.core.transactions import write_transaction
from memoryhub.search import index


def reindex_world(world: World, advance: Callable[[int], None]) -> None:
    """Embeds here, and leaves it to jobs to fill Chroma. Were this stopped midway, jobs would do the rest too."""
    games = Game.objects.filter(world=world)
    with write_transaction():
        games.update(embedded_by="", embedded_through=0, epoch=uuid.uuid4())
        index.discard_world(world.pk)
    for game_id in list(games.values_list("pk", flat=True)):
        embedded = embedding.ROWS_PER_JOB
        while embedded == embedding.ROWS_PER_JOB:
            embedded = embedding.embed_some(game_id)
            advance(embedded)
