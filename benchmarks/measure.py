"""Timing by turns, so that whatever else the machine does weighs on every side of a ratio alike."""

import http.client
import json
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from benchmarks.journals import journal
from tests.support.server import Server

WARM_UP_ROUNDS = 10


@dataclass(frozen=True)
class Ratio:
    """One figure over another, from the same run, and the bound that it is meant to keep."""

    name: str
    over: float
    under: float
    at_most: float
    unit: str = "ms"

    @property
    def met(self) -> bool:
        return self.over / self.under <= self.at_most

    def __str__(self) -> str:
        verdict = "met" if self.met else "MISSED"
        figures = f"{self.over:,.2f} / {self.under:,.2f} {self.unit} = {self.over / self.under:.2f}"
        return f"{self.name}: {figures} (at most {self.at_most}: {verdict})"


class Bench:
    """A world on a running server, called over one kept connection by the lightest client there is."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.api = server.api()
        self._headers = {**self.api.headers, "Content-Type": "application/json"}

    @cached_property
    def _connection(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.server.port)

    def game_of(self, size: int, name: str) -> str:
        """Fills a game and waits until it is embedded. Games of one size share their texts, and so their vectors."""
        self.api.write(name, *journal(size))
        self.api.wait_until_embedded(name, seconds=3600)
        # The server closes a connection that has been idle for this long.
        self._connection.close()
        return name

    def time(self, method: str, path: str, body: Any = None) -> float:
        """Milliseconds from sending a request to having read its reply."""
        content = None if body is None else json.dumps(body).encode()
        started = time.perf_counter()
        self._connection.request(method, f"/api/v1/worlds/{self.api.world}/{path}", content, self._headers)
        reply = self._connection.getresponse()
        answer = reply.read()
        elapsed = 1000 * (time.perf_counter() - started)
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path}: {reply.status} {answer[:200]!r}")
        return elapsed


def medians(contenders: Mapping[Any, Callable[[], float]], rounds: int = 300) -> dict[Any, float]:
    """Each contender does its work once and returns how long that took."""
    samples: dict[Any, list[float]] = {name: [] for name in contenders}
    for _ in range(WARM_UP_ROUNDS + rounds):
        for name, contender in contenders.items():
            samples[name].append(contender())
    return {name: statistics.median(times[WARM_UP_ROUNDS:]) for name, times in samples.items()}
