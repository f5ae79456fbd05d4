"""What the chat proxy adds to a model's first token, and what slow connections cost the rest."""

import http.client
import json
import random
import select
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.context import MEMORIES, VIEW, dialogue, furnish
from benchmarks.measure import Bench, Findings, Ratio, medians
from benchmarks.slow_model import TOKENS_PER_SECOND
from tests.support.server import Server, free_port

STREAMS, STALLED = 200, 500
ALTERNATIONS, CALLS_EACH = 4, 75


def run(_: Bench) -> Findings:
    port = free_port()
    with (
        subprocess.Popen([sys.executable, "-m", "benchmarks.slow_model", str(port)]) as model,
        TemporaryDirectory() as folder,
        Server(folder) as server,
    ):
        try:
            yield from _measure(Bench(server.start(MEMORYHUB_CHAT_URL=f"http://127.0.0.1:{port}/v1")), port)
        finally:
            model.kill()


def _measure(bench: Bench, model_port: int) -> Findings:
    dice = random.Random(1)
    for game in ("asked", "proxied"):
        furnish(bench, bench.game_of(MEMORIES, game), dice)
    direct, proxied = (http.client.HTTPConnection("127.0.0.1", port) for port in (model_port, bench.server.port))

    def context() -> float:
        return bench.time("POST", "games/asked/context", {"messages": dialogue(dice), **VIEW})

    def first_token(connection: http.client.HTTPConnection, path: str) -> float:
        roles = ("user", "assistant", "user")
        messages = [{"role": role, "content": each["text"]} for role, each in zip(roles, dialogue(dice), strict=True)]
        started = time.perf_counter()
        reply = _post(connection, path, {"model": "quick", "stream": True, "messages": messages}, bench.api.headers)
        reply.readline()
        elapsed = 1000 * (time.perf_counter() - started)
        reply.read()
        time.sleep(0.1)  # The worker embeds the exchange, which would otherwise slow the next contender.
        return elapsed

    contenders: dict[str, Callable[[], float]] = {
        "context": context,
        "direct": partial(first_token, direct, "/v1/chat/completions"),
        "proxied": partial(first_token, proxied, _chat_path(bench, "proxied", "ann")),
    }
    p50 = medians(contenders, rounds=150)
    delay = p50["proxied"] - p50["direct"]
    yield Ratio("the proxy's delay of the first token over a context", delay, p50["context"], at_most=2)
    streams = f"{STREAMS} streams of {TOKENS_PER_SECOND} tokens a second"
    yield _with_and_without(streams, partial(_open_streams, bench, model_port), context)
    yield _with_and_without(f"{STALLED} stalled uploads", partial(_stalled_uploads, bench), context)


def _with_and_without(name: str, load: Callable[[], AbstractContextManager[None]], call: Callable[[], float]) -> Ratio:
    usual, loaded = [], []
    for _ in range(ALTERNATIONS):
        time.sleep(1)
        usual += [call() for _ in range(CALLS_EACH)]
        with load():
            loaded += [call() for _ in range(CALLS_EACH)]
    return Ratio(f"context p50 with {name} over none", statistics.median(loaded), statistics.median(usual), at_most=2)


@contextmanager
def _open_streams(bench: Bench, model_port: int) -> Iterator[None]:
    addresses = [bench.server.url + _chat_path(bench, "streams", f"player{number}") for number in range(STREAMS)]
    with (
        closing(http.client.HTTPConnection("127.0.0.1", model_port)) as listeners,
        _post(listeners, "/listen", {"addresses": addresses, "headers": bench.api.headers}, {}),
    ):
        bench.settle()
        yield
        if select.select([listeners.sock], [], [], 0)[0]:
            raise RuntimeError("A stream ended while it was meant to be open.")


@contextmanager
def _stalled_uploads(bench: Bench) -> Iterator[None]:
    with ExitStack() as callers:
        for _ in range(STALLED):
            caller = callers.enter_context(socket.create_connection(("127.0.0.1", bench.server.port)))
            caller.sendall(b"POST /api/v1/worlds/w/lore HTTP/1.1\r\nHost: hub\r\nContent-Length: 100\r\n\r\n{")
        yield


def _chat_path(bench: Bench, game: str, player: str) -> str:
    return f"/api/v1/worlds/{bench.api.world}/games/{game}/npcs/mara/players/{player}/v1/chat/completions"


def _post(
    connection: http.client.HTTPConnection, path: str, body: Any, headers: dict[str, str]
) -> http.client.HTTPResponse:
    connection.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json", **headers})
    reply = connection.getresponse()
    if reply.status != 200:
        raise RuntimeError(f"POST {path}: {reply.status} {reply.read()[:200]!r}")
    return reply
