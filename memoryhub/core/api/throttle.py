import logging
import time
from typing import Any

from django.conf import settings
from django.core.cache import cache
from filelock import FileLock
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from memoryhub.core.breaker import broker_breaker
from memoryhub.core.errors import RateLimited
from memoryhub.core.models import ApiKey

log = logging.getLogger(__name__)


class KeyThrottle(BaseThrottle):
    """Counts a key's requests in fixed windows. DRF's own throttles lose counts when requests overlap."""

    def allow_request(self, request: Request, view: Any) -> bool:
        if settings.RATE_LIMIT is None or not isinstance(request.auth, ApiKey):
            return True
        if settings.REDIS_URL and broker_breaker.is_resting:
            return True
        allowed, seconds = settings.RATE_LIMIT
        window, elapsed = divmod(int(time.time()), seconds)
        key_id = request.auth.public_id
        try:
            used = _count_in_redis(key_id, window, seconds) if settings.REDIS_URL else _count_in_a_file(key_id, window)
        except (ValueError, OSError) as error:
            log.warning("The rate limit cannot be counted, so the request goes through. %s", error)
            return True
        if used > allowed:
            raise RateLimited(f"This key may make {allowed} requests in {seconds} s.", retry_after=seconds - elapsed)
        return True


def _count_in_redis(key_id: str, window: int, seconds: int) -> int:
    from redis import RedisError  # slow to load, which a server without Redis is spared

    counter = f"rate:{key_id}:{window}"
    try:
        cache.add(counter, 0, timeout=seconds + 60)
        return cache.incr(counter)
    except RedisError as error:
        broker_breaker.trip()
        raise ConnectionError(error) from error


def _count_in_a_file(key_id: str, window: int) -> int:
    """The web processes of one `serve` share it."""
    file = settings.RUN_DIR / f"rate-{key_id}"
    with FileLock(file.with_suffix(".lock")).acquire(poll_interval=0.001):
        file.touch()
        counted_in, _, count = file.read_text().partition(" ")
        used = int(count) + 1 if counted_in == str(window) else 1
        file.write_text(f"{window} {used}")
    return used
