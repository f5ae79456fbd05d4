"""Checks the estimate for many players: whole turns on PostgreSQL and Redis, with two web servers and two workers."""

import os
import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil

from benchmarks.journals import journal, line
from benchmarks.measure import Bench, Caller, Findings, Ratio
from benchmarks.turns import MEMORIES, Chat, in_words, processor_seconds, take_turn
from memoryhub.core.cores import usable_cores
from tests.faults.cluster import WEBS, WORKERS, Cluster, running_cluster
from tests.support.api import wait_for

PLAYERS = int(os.environ.get("BENCHMARK_PLAYERS", "400"))
SECONDS_BETWEEN_TURNS = 20
STEADY_SECONDS, PEAK_SECONDS = 120, 30
CALLERS, PEAK_CALLERS = 40, 8
CACHE_MB = 3 * PLAYERS  # Room for every game in each web server.
PARTS = {"web": WEBS, "PostgreSQL": ("postgres",), "workers": WORKERS, "Redis and Chroma": ("redis", "chroma")}

# Given a player and the number of their turn, which web server takes it.
Routing = Callable[[int, int], int]


class Players:
    """Each has a game of their own, and always calls from the same thread."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._api = api = cluster.apis("scaled-out")[0]
        api.persona("mara", line(random.Random(1)))
        api.write("game0", *journal(MEMORIES))
        wait_for(api.has_no_backlog, "the workers", seconds=600)
        for player in range(1, PLAYERS):
            api.post("games/game0/fork", target=f"game{player}")
        wait_for(api.has_no_backlog, "the workers", seconds=600)
        self._chats: list[Chat] = [[] for _ in range(PLAYERS)]

    def play(self, routing: Routing, seconds: float, *, callers: int, pause: float) -> list[float]:
        """Each takes a turn every `pause`. Returns their waits for a context in milliseconds, from when it was due."""
        started = time.monotonic()

        def call_for_some(first: int) -> list[float]:
            dice, waits = random.Random(f"{first} {started}"), []
            webs = [Caller(self._cluster.ports[web], self._api.world, self._api.token) for web in WEBS]
            own = {player: pause * dice.random() for player in range(first, PLAYERS, callers)}
            while (due := started + min(own.values())) < started + seconds > time.monotonic():
                player = min(own, key=own.__getitem__)
                time.sleep(max(0, due - time.monotonic()))
                late, chat = 1000 * (time.monotonic() - due), self._chats[player]
                waits.append(late + take_turn(webs[routing(player, len(chat) // 2)], f"game{player}", chat, dice))
                own[player] += pause
            return waits

        with ThreadPoolExecutor(callers) as threads:
            return [wait for waits in threads.map(call_for_some, range(callers)) for wait in waits]


def by_game(player: int, _turn: int) -> int:
    return player % len(WEBS)


def in_rotation(player: int, turn: int) -> int:
    return (player + turn) % len(WEBS)


def run(others: Bench) -> Findings:
    others.server.stop()
    with running_cluster(interface="asgi", MEMORYHUB_RECALL_CACHE_MB=str(CACHE_MB)) as cluster:
        players = Players(cluster)
        steadily = partial(players.play, callers=CALLERS, pause=SECONDS_BETWEEN_TURNS)
        empty = _web_megabytes(cluster)
        for routing in (by_game, in_rotation):
            name = routing.__name__.replace("_", " ")
            steadily(routing, 2 * SECONDS_BETWEEN_TURNS)  # loads the games
            held = (_web_megabytes(cluster) - empty) / PLAYERS
            used: Counter[str] = Counter()
            used.subtract(processor_seconds(_parts_of(cluster)))
            waits = steadily(routing, STEADY_SECONDS)
            used.update(processor_seconds(_parts_of(cluster)))
            yield f"a turn, routed {name}: {in_words(used, len(waits))}; {held:.2f} MB of web memory for each game"
            p50, p99 = np.percentile(waits, [50, 99])
            yield Ratio(f"p99 over p50 of a context for {PLAYERS} players, routed {name}", p99, p50)
            peak = len(players.play(routing, PEAK_SECONDS, callers=PEAK_CALLERS, pause=0.01)) / PEAK_SECONDS
            estimated = usable_cores() * len(waits) / used.total()
            yield Ratio(f"most turns over their estimate, routed {name}", peak, estimated, unit="a second")


def _parts_of(cluster: Cluster) -> dict[str, list[psutil.Process]]:
    return {part: [each for name in names for each in cluster.family(name)] for part, names in PARTS.items()}


def _web_megabytes(cluster: Cluster) -> float:
    return float(sum(process.memory_full_info().pss for process in _parts_of(cluster)["web"]) / 1e6)
