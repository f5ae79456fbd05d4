"""MemoryHub over HTTP against its peers in process, all with one embedder."""

import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import model
from benchmarks.journals import journal, question, unseen
from benchmarks.measure import QUESTION_SETS, Bench, Findings, Ratio, evidence_share, medians, stopwatch
from benchmarks.recall import LARGE, SMALL, time_recall
from memoryhub.core.batches import batched
from memoryhub.search.corpus import embedding_text
from memoryhub.search.words import STOP_WORDS
from tests.support.api import recalled

HERE = Path(__file__).parent
ENVIRONMENT = Path(sys.prefix) / "peers"
BULK_ROUNDS, BULK_SIZE = 3, 2000

# Gives an order to a contestant; returns its milliseconds and its result.
Peer = Callable[..., Any]


def run(bench: Bench) -> Findings:
    with _peers() as peer:
        yield from _against_mem0(bench, peer)
        yield from _against_chroma(bench, peer)
        yield from _in_bulk(bench, peer)


def _against_mem0(bench: Bench, peer: Peer) -> Findings:
    games = bench.question_set("locomo")
    if not games:
        yield f"skipped: locomo.jsonl is not in {QUESTION_SETS}"
        return
    for game in games:
        _give(peer, "mem0", game["game"], game["memories"])
    rows = []
    for name, asked in [(game["game"], each) for game in games for each in game["questions"]]:
        their_ms, theirs = peer("mem0", "search", name, asked["query"])
        our_ms = bench.time("POST", f"games/{name}/recall", {"queries": [unseen(asked["query"])]})
        ours = recalled(bench.api.recall(name, asked["query"]), "id")
        rows.append((their_ms, our_ms, evidence_share(ours, asked), evidence_share(theirs, asked)))
    their_times, our_times, our_shares, their_shares = zip(*rows, strict=True)
    yield Ratio("mem0's search p50 over recall's, on locomo", median(their_times), median(our_times), at_least=15)
    yield Ratio("recall at 10 over mem0's, on locomo", mean(our_shares), mean(their_shares), at_least=1, unit="")


def _against_chroma(bench: Bench, peer: Peer) -> Findings:
    dice = random.Random(1)
    layouts = {"chroma": "filtered by game", "chroma apart": "a collection to each game"}
    games = {size: bench.game_of(size, f"peers-{size}") for size in (SMALL, LARGE)}
    for layout in layouts:
        for size, game in games.items():
            _give(peer, layout, game, journal(size))

    def time_theirs(layout: str, game: str) -> float:
        return float(peer(layout, "search", game, question(dice))[0])

    for size, game in games.items():
        theirs = {layout: partial(time_theirs, layout, game) for layout in layouts}
        p50 = medians({"ours": partial(time_recall, bench, game, dice), **theirs}, rounds=200)
        for layout, described in layouts.items():
            yield Ratio(
                f"Chroma's query p50 ({described}) over recall's, at {size:,}", p50[layout], p50["ours"], at_least=1
            )


def _in_bulk(bench: Bench, peer: Peer) -> Findings:
    def make_searchable(game: str, memories: list[dict[str, Any]]) -> None:
        bench.api.write(game, *memories)
        bench.api.wait_until_embedded(game, pause=0.25)

    ours = alone = 0.0
    for number in range(BULK_ROUNDS):
        memories = journal(BULK_SIZE, seed=10_000 + number)
        ours += stopwatch(partial(make_searchable, f"bulk{number}", memories))
        bench.settle()
        alone += stopwatch(partial(model.embedder().embed_many, _texts(memories)))
    rate, unit = 1000 * BULK_ROUNDS * BULK_SIZE / ours, "a second"
    their_rate = 1000 * 500 / _give(peer, "mem0", "bulk", journal(500, seed=10_000))
    yield Ratio("memories made searchable over mem0's", rate, their_rate, at_least=1, unit=unit)
    yield Ratio("memories made searchable over the embedder alone", rate, rate * ours / alone, at_least=0.8, unit=unit)


def _texts(memories: list[dict[str, Any]]) -> list[str]:
    return [embedding_text(memory.get("speaker"), memory["text"]) for memory in memories]


def _give(peer: Peer, name: str, game: str, memories: list[dict[str, Any]]) -> float:
    numbered = [{"id": str(number), **memory} for number, memory in enumerate(memories)]
    return float(
        sum(peer(name, "add", game, [m["id"] for m in batch], _texts(batch))[0] for batch in batched(numbered))
    )


@contextmanager
def _peers() -> Iterator[Peer]:
    python = ENVIRONMENT / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", HERE / "requirements.txt"], check=True)
    with TemporaryDirectory() as folder:
        Path(folder, "english.txt").write_text("\n".join(sorted(STOP_WORDS)), encoding="utf-8")
        command = [python, HERE / "contestants.py", model.files().onnx, model.files().tokenizer, Path(folder)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            orders, answers = process.stdin, process.stdout
            assert orders
            assert answers

            def peer(*order: Any) -> Any:
                print(json.dumps(order), file=orders, flush=True)
                return json.loads(answers.readline())

            yield peer
