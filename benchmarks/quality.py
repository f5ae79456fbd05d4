"""How much of the evidence in public question sets is found, by each strategy and by the context call."""

import random
from collections.abc import Callable
from functools import partial
from statistics import mean
from typing import Any

from benchmarks.measure import QUESTION_SETS, Bench, Findings, Ratio, evidence_share
from tests.support.api import recalled

ROOM = 4000

Game = dict[str, Any]


def run(bench: Bench) -> Findings:
    dice = random.Random(1)

    def by_recall(game: Game, query: str, **options: Any) -> Any:
        return bench.api.recall(game["game"], query, **options)

    def by_context(game: Game, query: str) -> Any:
        """The question comes after two lines on another matter: earlier questions, which compete for the room."""
        earlier = [other["query"] for other in dice.sample(game["questions"], 2)]
        return {"groups": bench.api.context(game["game"], *earlier, query, max_chars=ROOM)["sections"]["memories"]}

    for name in ("locomo", "fairytales"):
        games = bench.question_set(name)
        if not games:
            yield f"skipped: {name}.jsonl is not in {QUESTION_SETS}"
            continue
        for strategy, neighbours in (
            ("ranked", "time"),
            ("ranked", "character"),
            ("seeds", "time"),
            ("seeds", "character"),
        ):
            share = _share(games, partial(by_recall, strategy=strategy, neighbours=neighbours))
            yield f"recall at 10 on {name}, {strategy} with neighbours by {neighbours}: {share:.3f}"
        shares = _share(games, by_context), _share(games, partial(by_recall, max_chars=ROOM))
        yield Ratio(f"evidence in {ROOM:,} characters on {name}, context over recall", *shares, at_least=0.95, unit="")


def _share(games: list[Game], ask: Callable[[Game, str], Any]) -> float:
    return mean(evidence_share(recalled(ask(game, q["query"]), "id"), q) for game in games for q in game["questions"])
