"""One declaration gives a route its access check, its validation and its place in the schema."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

from django.urls import Resolver404, get_resolver
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from memoryhub.core import activity, ids, tokens
from memoryhub.core.api import access
from memoryhub.core.api.bodies import File, read_json
from memoryhub.core.api.described import Described
from memoryhub.core.api.validation import Nothing, Strict, unknown_names, validate
from memoryhub.core.errors import Forbidden, InvalidParams
from memoryhub.core.identities.spelling import case_warnings
from memoryhub.core.limits import MAX_BODY_BYTES
from memoryhub.core.models import ApiKey, PlayerToken, World
from memoryhub.core.transactions import write_transaction

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Call:
    """A request that is allowed and valid."""

    request: Request
    caller: access.Caller
    world: World
    ids: dict[str, str]
    query: dict[str, Any]
    body: dict[str, Any]

    @property
    def key(self) -> ApiKey:
        if not isinstance(self.caller, ApiKey):
            raise Forbidden(access.NOT_FOR_THIS_TOKEN)
        return self.caller


class ForTokens(NamedTuple):
    """Opens a route under a game to players' tokens."""

    least_level: access.Level
    named_in: Callable[[Mapping[str, Any]], access.Named]  # takes the body as it was sent


def endpoint(
    summary: str,
    *,
    replies: Mapping[int, Any],
    body: type[Strict] = Nothing,
    file: File | None = None,
    query: type[Strict] = Nothing,
    reads: bool = False,
    writes_with: str = "",
    did: str = "",
    limit: int = MAX_BODY_BYTES,
    for_tokens: ForTokens | None = None,
) -> Callable[[Callable[[Any, Call], Any]], Callable[..., Response]]:
    """Declares a view's method under a world. `reads` opens a POST to read-only keys, and marks it as `reading`.

    With `writes_with`, that read is also a write whenever its body has this field.
    With `file`, the method reads the body itself.
    `did` says what happened, for the dashboard's Activity: give it to a correction, a removal or a decision.
    `replies` maps statuses to TypedDicts. The method returns a Response, or just the content of the first.
    A key's write whose reply is `Warned` tells of ids that differ from known ones only in case.
    Without `for_tokens`, the route is for keys alone.
    """
    can_warn = all("warnings" in getattr(reply, "__optional_keys__", ()) for reply in replies.values())

    def declare(handler: Callable[[Any, Call], Any]) -> Callable[..., Response]:
        def method(view: Any, request: Request, world: str, **path: str) -> Response:
            caller, writes = cast(access.Caller, request.auth), request.method not in SAFE_METHODS and not reads
            game, named = path.get("game", ""), None
            if for_tokens and isinstance(caller, PlayerToken):
                sent = read_json(request, tokens.MAX_REQUEST_BYTES)
                named = for_tokens.named_in(sent if isinstance(sent, dict) else {})
            allowed_world = access.world_for(caller, world, writes=writes, game=game, named=named)
            valid_ids = {name: ids.ID.check(name, value) for name, value in path.items()}
            valid_query = read_query(request, query)
            if named is None:
                sent = {} if file else read_json(request, limit)
            if also_writes := has_field(sent, writes_with):
                access.refuse_if_read_only(caller)
            call = Call(request, caller, allowed_world, valid_ids, valid_query, {} if file else validate(body, sent))
            # Before the write, which makes them known. They would tell a player which ids exist.
            warns = (also_writes or (writes and can_warn)) and isinstance(caller, ApiKey)
            written = {writes_with: call.body[writes_with]} if also_writes else call.body
            warnings = case_warnings(allowed_world.pk, {**call.ids, **written}) if warns else []
            with write_transaction() if did else nullcontext():
                reply = handler(view, call)
                if did:
                    activity.announce(call.key, allowed_world, did, call.ids)
            response = reply if isinstance(reply, Response) else Response(reply, status=next(iter(replies)))
            if warnings:
                response.data = {**response.data, "warnings": [*warnings, *response.data.get("warnings", ())]}
            return response

        if for_tokens:
            access.open_to(for_tokens.least_level)(method)
        described = Described(summary, replies, file or body, query, handler.__doc__)
        return described(reading(method, writes_with) if reads else method)

    return declare


class Effect(NamedTuple):
    """What a route does. The front queues only writes behind writes."""

    reads: bool
    writes_with: str = ""


def reading(method: Method, writes_with: str = "") -> Method:
    """Marks a view's POST as a read."""
    vars(method)["effect"] = Effect(reads=True, writes_with=writes_with)
    return method


def effect_of(method: str, path: str) -> Effect:
    if method in SAFE_METHODS:
        return Effect(reads=True)
    try:
        view = getattr(get_resolver().resolve(path).func, "view_class", None)
    except Resolver404:
        return Effect(reads=True)
    return getattr(getattr(view, method.lower(), None), "effect", Effect(reads=False))


def has_field(sent: Any, field: str) -> bool:
    return bool(field) and isinstance(sent, dict) and sent.get(field) is not None


def read_query(request: Request, serializer: type[Strict]) -> dict[str, Any]:
    given = dict(request.query_params.lists())
    if repeated := [name for name, values in given.items() if len(values) > 1]:
        raise InvalidParams.of({repeated[0][:100]: "This query parameter is given more than once."})
    if unknown := unknown_names(given, serializer._declared_fields, "query parameter"):
        raise InvalidParams.of(unknown)
    return validate(serializer, {name: values[0] for name, values in given.items()})
