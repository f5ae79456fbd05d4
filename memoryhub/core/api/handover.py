"""How a view hands a slow reply over to the ASGI front, which holds no thread while it waits."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol, TypeVar

Result = TypeVar("Result")
Headers = Sequence[tuple[str, str]]

# In a request's META, only behind the front: a function that takes a `SlowReply`.
HAND_OVER = "memoryhub.hand_over"


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes | AsyncIterator[bytes]


class RunWrite(Protocol):
    """Runs a write to the request's game on one of Django's threads."""

    def __call__(self, write: Callable[[], Result], /) -> Awaitable[Result]: ...


# Its headers are laid over those of the view's own response. It is cancelled when the caller hangs up.
SlowReply = Callable[[RunWrite], AbstractAsyncContextManager[Reply]]
