from typing import Any

from django.db.models import Sum

from gamemem.models import Game
from memoryhub.core.commands import HubCommand, migrate
from memoryhub.core.models import World
from memoryhub.operations.progress import progress_bar
from memoryhub.operations.reindex import reindex_world
from memoryhub.search import current_model


class Command(HubCommand):
    help = "Rebuilds all vectors and the search index from the stored texts. Safe beside a running server."

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        current_model.fetch_model()
        current_model.require_embedder()
        total = Game.objects.aggregate(total=Sum("memory_count", default=0))["total"]
        with progress_bar("Embedding", total) as advance:
            for world in World.objects.all():
                reindex_world(world, advance)
        self.stdout.write(f"Embedded {total:,} memories. The worker sends them to the index whenever it runs.")
