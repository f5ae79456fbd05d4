"""Who may call what."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from memoryhub.core import ids, keys
from memoryhub.core.errors import Forbidden, Unauthorized
from memoryhub.core.models import ApiKey, World
from memoryhub.core.prepared import PreparedQuery, Slot

_KEY_BY_HASH = PreparedQuery(lambda: ApiKey.objects.filter(token_hash=Slot("hash"), revoked_at=None))
_WORLD_OF_KEY = PreparedQuery(lambda: World.objects.filter(name=Slot("name"), keys__id__exact=Slot("key")))


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey]:
        scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        token = token.strip()
        if scheme.lower() != "bearer" or not keys.TOKEN.fullmatch(token):
            raise Unauthorized(
                "Send `Authorization: Bearer TOKEN`, with a token of 32 to 256 visible ASCII characters. "
                "`memoryhub key create --world NAME` prints one."
            )
        key = _KEY_BY_HASH.first(hash=keys.hash_token(token))
        if key is None:
            raise Unauthorized("The token is unknown or has been revoked.")
        keys.note_use(key)
        return None, key


class HasKey(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, ApiKey)


def world_for(key: ApiKey, name: str) -> World:
    """A world that does not exist is refused like one that is another's, so a key learns of neither."""
    world = _WORLD_OF_KEY.first(name=ids.WORLD.check("world", name), key=key.pk)
    if world is None:
        raise Forbidden(f"This key is not bound to the world {name!r}.")
    return world


def require_write(key: ApiKey) -> None:
    if key.read_only:
        raise Forbidden("This key is read-only.")
