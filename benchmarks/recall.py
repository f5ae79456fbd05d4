"""Whether recall stays fast as a game grows tenfold."""

import random
from collections.abc import Iterator
from functools import partial

from benchmarks.journals import line, question
from benchmarks.measure import Bench, Ratio, medians

SMALL, LARGE = 1000, 10_000


def run(bench: Bench) -> Iterator[Ratio]:
    dice = random.Random(1)
    games = {size: bench.game_of(size, f"recall-{size}") for size in (SMALL, LARGE)}

    def recall(game: str) -> float:
        return bench.time("POST", f"games/{game}/recall", {"queries": [question(dice)], "npc": "mara"})

    def recall_after_a_write(game: str) -> float:
        bench.time("POST", f"games/{game}/memories", {"memories": [{"text": line(dice)}]})
        return recall(game)

    for name, call, rounds in (("recall", recall, 300), ("recall after a write", recall_after_a_write, 150)):
        p50 = medians({size: partial(call, game) for size, game in games.items()}, rounds)
        yield Ratio(f"{name} p50, {LARGE:,} memories over {SMALL:,}", p50[LARGE], p50[SMALL], at_most=2)
