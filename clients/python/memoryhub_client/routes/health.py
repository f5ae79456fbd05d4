from typing import cast

from memoryhub_client.connection import TEXT, Effect
from memoryhub_client.routes.base import Routes
from memoryhub_client.schema_types import KeyReply, Status


class HealthRoutes(Routes):
    def health(self) -> Status:
        return cast(Status, self._connection.send(Effect.READ, "GET", "/health"))

    def ready(self) -> Status:
        """Raises `StorageUnavailable`, whose `fields` name the parts that do not answer."""
        return cast(Status, self._connection.send(Effect.READ, "GET", "/ready"))

    def describe_key(self) -> KeyReply:
        """The worlds that the key opens, and whether it may write."""
        return cast(KeyReply, self._connection.send(Effect.READ, "GET", "/api/v1/key"))

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return str(self._connection.send(Effect.READ, "GET", "/metrics", headers={"Accept": TEXT}))
