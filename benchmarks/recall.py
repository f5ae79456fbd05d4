"""Whether recall stays fast as a game grows tenfold, and how far it is from the floor."""

import random
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.journals import line, question
from benchmarks.measure import Bench, Findings, Ratio, medians, stopwatch
from benchmarks.model import embedder

SMALL, LARGE = 1000, 10_000


def time_recall(bench: Bench, game: str, dice: random.Random) -> float:
    return bench.time("POST", f"games/{game}/recall", {"queries": [question(dice)], "npc": "mara"})


def run(bench: Bench) -> Findings:
    dice = random.Random(1)
    games = {size: bench.game_of(size, f"recall-{size}") for size in (SMALL, LARGE)}
    time_recall(bench, games[SMALL], dice)
    cold = time_recall(bench, games[LARGE], dice)

    vectors = np.random.default_rng(1).random((LARGE, 384), np.float32)
    floor: dict[str, Callable[[], float]] = {
        "embedding": lambda: stopwatch(partial(embedder().embed_query, question(dice))),
        "scan": lambda: stopwatch(lambda: vectors @ vectors[0]),
        "request": partial(bench.time, "GET", "games/empty/summary"),
    }
    p50 = medians({**floor, **{size: partial(time_recall, bench, game, dice) for size, game in games.items()}})
    yield Ratio(f"recall p50, {LARGE:,} memories over {SMALL:,}", p50[LARGE], p50[SMALL], at_most=2)
    yield Ratio(f"recall p50 at {LARGE:,} over the floor", p50[LARGE], sum(p50[part] for part in floor), at_most=2)
    yield "the floor: " + ", ".join(f"{part} {p50[part]:.2f} ms" for part in floor)
    yield Ratio(f"first recall at {LARGE:,} over a warm one", cold, p50[LARGE])

    def after_a_write(game: str) -> float:
        bench.time("POST", f"games/{game}/memories", {"memories": [{"text": line(dice)}]})
        return time_recall(bench, game, dice)

    after_writes = {size: partial(after_a_write, game) for size, game in games.items()}
    p50 = medians({**after_writes, "no write": partial(time_recall, bench, games[LARGE], dice)}, rounds=150)
    yield Ratio(f"recall p50 at {LARGE:,} after a write, over one without", p50[LARGE], p50["no write"], at_most=1.4)
    yield Ratio(f"recall p50 after a write, {LARGE:,} over {SMALL:,}", p50[LARGE], p50[SMALL], at_most=2)
