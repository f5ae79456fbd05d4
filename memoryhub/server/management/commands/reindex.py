from typing import Any

from django.conf import settings

from memoryhub.core.commands import HubCommand, migrate
from memoryhub.core.models import World
from memoryhub.core.progress import progress_bar
from memoryhub.search import current_model, model_files
from memoryhub.server.reindex import count_texts, reindex_world


class Command(HubCommand):
    help = "Rebuilds all vectors and the search index from the stored texts. Safe beside a running server."

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        model_files.fetch(settings.EMBEDDER)
        current_model.require_embedder()
        counts = count_texts()
        with progress_bar("Embedding", sum(counts.values())) as advance:
            for world in World.objects.all():
                reindex_world(world, advance)
        embedded = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        self.stdout.write(f"Embedded {embedded}. The worker sends them to the index whenever it runs.")
