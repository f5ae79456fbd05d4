"""One NPC's records, in this installation or on another server. Both give what the routes give."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import httpx

from gamemem.games.revisions import GameRef
from memoryhub.core.api.validation import validate
from memoryhub.core.errors import InvalidParams, StorageUnavailable
from npc.proposals.services import propose
from npc.records import reading, services
from npc.records.serializers import PROPOSED, PublicRecord, SnapshotRequest

PATIENCE_SECONDS = 10


class Door(Protocol):
    def save_persona(self, record: Any) -> Mapping[str, Any]: ...

    def save_event(self, player: str, record: Any) -> Mapping[str, Any]: ...

    def context(self, player: str) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class LocalDoor:
    scope: GameRef
    npc: str

    def save_persona(self, record: Any) -> Mapping[str, Any]:
        world = self.scope.world
        return reading.present_public(world, services.save_persona(world, self.npc, validate(PublicRecord, record)))

    def save_event(self, player: str, record: Any) -> Mapping[str, Any]:
        content = validate(SnapshotRequest, record)
        if content["confirmation"] == PROPOSED:
            return {"proposal": str(propose(self.scope, self.npc, player, content).id)}
        encounter = services.save_encounter(self.scope, self.npc, player, content)
        return reading.present_encounter(self.scope.world, encounter)

    def context(self, player: str) -> Mapping[str, Any]:
        return reading.dialogue_context(self.scope.world, self.scope.find(), self.npc, player)


@dataclass(frozen=True)
class RemoteDoor:
    url: str
    token: str
    world: str
    game: str | None
    npc: str

    def save_persona(self, record: Any) -> Mapping[str, Any]:
        return self._call("PUT", f"npcs/{self.npc}", record)

    def save_event(self, player: str, record: Any) -> Mapping[str, Any]:
        return self._call("PUT", f"{self._scope}npcs/{self.npc}/players/{player}", record)

    def context(self, player: str) -> Mapping[str, Any]:
        return self._call("GET", f"{self._scope}npcs/{self.npc}/context?player={player}")

    @property
    def _scope(self) -> str:
        return f"games/{self.game}/" if self.game else ""

    def _call(self, method: str, path: str, body: Any = None) -> Mapping[str, Any]:
        url, headers = (
            f"{self.url.rstrip('/')}/api/v1/worlds/{self.world}/{path}",
            {"Authorization": f"Bearer {self.token}"},
        )
        try:
            reply = httpx.request(method, url, json=body, headers=headers, timeout=PATIENCE_SECONDS)
            content = reply.json()
            if reply.is_success:
                return dict(content)
            refusal = InvalidParams if reply.is_client_error else StorageUnavailable
            raise refusal(content["error"]["message"])
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError) as error:
            raise StorageUnavailable(f"No MemoryHub answers at {self.url}: {error}") from None
