import time

REST_SECONDS = 3


class Breaker:
    """Leaves a service alone for a moment after it has failed, so that not every request waits for its timeout."""

    def __init__(self) -> None:
        self._rests_until = 0.0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._rests_until

    def trip(self) -> None:
        self._rests_until = time.monotonic() + REST_SECONDS


# With Redis, the rate limit is counted on the broker too.
broker_breaker = Breaker()
