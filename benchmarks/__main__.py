"""Runs benchmarks against a real `memoryhub serve` on a throwaway data folder."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import (
    conditions,
    context,
    imports,
    large_games,
    load,
    play,
    plot,
    proxy,
    quality,
    recall,
    saves,
    scaled_out,
    tokens,
    turns,
    village,
    writers,
)
from benchmarks.measure import Bench, Ratio
from benchmarks.peers import compare
from tests.support.server import Server

BENCHMARKS = {
    "recall": recall.run,
    "saves": saves.run,
    "context": context.run,
    "conditions": conditions.run,
    "turns": turns.run,
    "large": large_games.run,
    "proxy": proxy.run,
    "tokens": tokens.run,
    "village": village.run,
    "imports": imports.run,
    "quality": quality.run,
    "play": play.run,
    "peers": compare.run,
    "load": load.run,
    "scaled": scaled_out.run,
    "writers": writers.run,  # last, since it leaves the workers much to embed
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"Of {', '.join(BENCHMARKS)}. Default: all.")
    parser.add_argument("--plot", type=Path, help="Draw the ratios into this PNG file.")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    ratios = []
    with TemporaryDirectory() as folder, Server(folder) as server:
        bench = Bench(server.start())
        for name in [name for name in BENCHMARKS if name in options.names or not options.names]:
            if server.process.poll() is not None:  # The one before needed the machine to itself.
                server.start()
            for finding in BENCHMARKS[name](bench):
                print(finding, flush=True)
                ratios += [finding] if isinstance(finding, Ratio) else []
    if options.plot:
        plot.draw(ratios, options.plot)


if __name__ == "__main__":
    main()
