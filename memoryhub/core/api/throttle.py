import logging
import time
from typing import Any

from django.conf import settings
from django.core.cache import cache
from redis import RedisError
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
        counter = f"rate:{request.auth.public_id}:{window}"
        try:
            cache.add(counter, 0, timeout=seconds + 60)
            used = cache.incr(counter)
        except (RedisError, ValueError) as error:
            broker_breaker.trip()
            log.warning("The rate limit cannot be counted, so the request goes through. %s", error)
            return True
        if used > allowed:
            raise RateLimited(f"This key may make {allowed} requests in {seconds} s.", retry_after=seconds - elapsed)
        return True
