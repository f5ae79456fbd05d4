"""What saves cost in time and in room, and whether restores wear a game down."""

import random
import sqlite3
from contextlib import closing
from functools import partial

import psycopg

from benchmarks.journals import line
from benchmarks.measure import Bench, Findings, Ratio, medians
from benchmarks.recall import LARGE, SMALL, time_recall

AUTOSAVES, ROUNDS = 100, 200


def run(bench: Bench) -> Findings:
    dice = random.Random(1)
    games = {size: bench.game_of(size, f"saves-{size}") for size in (SMALL, LARGE)}
    p50 = medians({size: partial(bench.time, "PUT", f"games/{game}/saves/quick") for size, game in games.items()}, 100)
    yield Ratio(f"save p50, {LARGE:,} memories over {SMALL:,}", p50[LARGE], p50[SMALL], at_most=2)

    worn = games[LARGE]
    before = _database_kib(bench)
    for number in range(AUTOSAVES):
        bench.api.write(worn, line(dice))
        bench.api.save(worn, f"auto{number}")
    bench.settle()
    yield Ratio(
        f"database after {AUTOSAVES} autosaves over before", _database_kib(bench), before, at_most=1.05, unit="KiB"
    )

    bench.api.post(f"games/{worn}/fork", target="saves-fresh")
    for _ in range(ROUNDS):
        bench.api.save(worn, "quick")
        bench.api.write(worn, line(dice))
        time_recall(bench, worn, dice)
        bench.api.restore(worn, "quick")
    bench.settle()
    p50 = medians({game: partial(time_recall, bench, game, dice) for game in (worn, "saves-fresh")})
    name = f"recall p50 after {ROUNDS} rounds of save, write and restore over a copy from before"
    yield Ratio(name, p50[worn], p50["saves-fresh"], at_most=1.5)


def _database_kib(bench: Bench) -> float:
    if url := bench.server.env.get("MEMORYHUB_DATABASE_URL"):
        with psycopg.connect(url) as server:
            [(size,)] = server.execute("SELECT pg_database_size(current_database())")
    else:
        with closing(sqlite3.connect(bench.server.data / "memoryhub.sqlite3")) as file:
            in_use = "(page_count - freelist_count) * page_size"
            [(size,)] = file.execute(f"SELECT {in_use} FROM pragma_page_count, pragma_freelist_count, pragma_page_size")
    return float(size / 1024)
