"""Runs benchmarks against a real `memoryhub serve` on a throwaway data folder: python -m benchmarks [NAME ...]"""

import sys
from tempfile import TemporaryDirectory

from benchmarks import recall
from benchmarks.measure import Bench
from tests.support.server import Server

BENCHMARKS = {"recall": recall.run}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {', '.join(sorted(unknown))}. Choose from: {', '.join(BENCHMARKS)}.")
    with TemporaryDirectory() as folder, Server(folder) as server:
        bench = Bench(server.start())
        for name in names or BENCHMARKS:
            for figure in BENCHMARKS[name](bench):
                print(figure, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
