from typing import Any

from django.conf import settings

from memoryhub.core.commands import HubCommand
from memoryhub.search import current_model, model_files


class Command(HubCommand):
    help = "Downloads the embedding model, unless it is here. A running server starts to use it by itself."

    def handle(self, *args: Any, **options: Any) -> None:
        model_files.fetch(settings.EMBEDDER)
        current_model.require_embedder()
        self.stdout.write(f"{settings.EMBEDDER} is ready.")
