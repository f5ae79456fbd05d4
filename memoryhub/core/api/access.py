"""Who may call what. `world_for` decides, and a route that declares no level is for keys alone."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, TypeVar

from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from memoryhub.core import ids, keys, tokens
from memoryhub.core.errors import Forbidden, Unauthorized
from memoryhub.core.identities.mutes import muted_ids
from memoryhub.core.models import ApiKey, PlayerToken, World
from memoryhub.core.prepared import PreparedQuery, Slot

Caller = ApiKey | PlayerToken
Level = PlayerToken.Level
Method = TypeVar("Method", bound=Callable[..., Any])

NOT_FOR_THIS_TOKEN = "A player's token of this level cannot use this route."

_KEY_BY_HASH = PreparedQuery(lambda: ApiKey.objects.filter(token_hash=Slot("hash"), revoked_at=None))
_TOKEN_BY_HASH = PreparedQuery(lambda: PlayerToken.objects.filter(token_hash=Slot("hash"), key__revoked_at=None))
_WORLD_OF_KEY = PreparedQuery(lambda: World.objects.filter(name=Slot("name"), keys__id__exact=Slot("key")))


class Named(NamedTuple):
    """What a token's request names. It is read before validation, so a value may be any JSON."""

    npcs: Collection[object] = ()
    players: Collection[object] = ()
    # The fields that it sets and only a key may.
    key_fields: Collection[str] = ()
    chats: bool = False


class Authentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller]:
        secret = bearer_of(request.META)
        if not keys.TOKEN.fullmatch(secret):
            raise Unauthorized(
                "Send `Authorization: Bearer TOKEN`, with a token of 32 to 256 visible ASCII characters. "
                "`memoryhub key create --world NAME` prints one."
            )
        if secret.startswith(tokens.PREFIX):
            token = _TOKEN_BY_HASH.first(hash=keys.hash_token(secret))
            if token is None or token.expires_at <= timezone.now():
                raise Unauthorized(tokens.ENDED)
            return None, token
        key = _KEY_BY_HASH.first(hash=keys.hash_token(secret))
        if key is None:
            raise Unauthorized("The token is unknown or has been revoked.")
        keys.note_use(key)
        return None, key


class DeclaredLevel(BasePermission):
    """Every view has it, so a token never reaches the code of a route that was not written for one."""

    def has_permission(self, request: Request, view: Any) -> bool:
        method = getattr(view, str(request.method).lower(), None)
        if isinstance(request.auth, PlayerToken) and not request.auth.reaches(getattr(method, "least_level", None)):
            raise Forbidden(NOT_FOR_THIS_TOKEN)
        return isinstance(request.auth, Caller)


def open_to(level: Level) -> Callable[[Method], Method]:
    """Declares the least level of token that may call a view's method. It must tell `world_for` what is named."""

    def declare(method: Method) -> Method:
        vars(method)["least_level"] = level
        return method

    return declare


def world_for(caller: Caller, name: str, *, writes: bool = False, game: str = "", named: Named | None = None) -> World:
    """Refuses, or gives the world. What does not exist is refused like what is another's, so neither shows."""
    if isinstance(caller, ApiKey):
        world = _WORLD_OF_KEY.first(name=ids.WORLD.check("world", name), key=caller.pk)
        if world is None:
            raise Forbidden(f"This key is not bound to the world {name!r}.")
        if writes:
            refuse_if_read_only(caller)
        return world

    if named is None:
        raise Forbidden(NOT_FOR_THIS_TOKEN)
    world = _WORLD_OF_KEY.first(name=name, key=caller.key_id) if ids.WORLD.allows(name) else None
    is_own_player = all(player == caller.player for player in named.players)
    if world is None or world.pk != caller.world_id or game != caller.game or not is_own_player:
        raise Forbidden("This token is for one player in one game of one world, and the request names another.")
    if not all(map(caller.may_talk_to, named.npcs)):
        raise Forbidden("Name one NPC, or for a line its witnesses, among those that this token may talk to.")
    if named.key_fields:
        field = next(iter(named.key_fields))[:100]
        raise Forbidden(f"A player's token cannot set `{field}`.", {field: "Not for a player's token."})
    if named.chats and caller.player in muted_ids(world.pk):
        raise Forbidden("This player is muted, and cannot chat.")
    return world


def refuse_if_read_only(caller: Caller) -> None:
    """Also for a read whose body turns out to write."""
    if isinstance(caller, ApiKey) and caller.read_only:
        raise Forbidden("This key is read-only.")


def bearer_of(meta: Mapping[str, Any]) -> str:
    scheme, _, secret = meta.get("HTTP_AUTHORIZATION", "").partition(" ")
    return str(secret).strip() if scheme.lower() == "bearer" else ""


def fields_beyond(allowed: Collection[str], fields: Mapping[str, Any]) -> list[str]:
    """So that a field which is added later is for keys alone. `null` and `false` set nothing."""
    return [name for name, value in fields.items() if name not in allowed and value is not None and value is not False]
