"""The worker that `serve` runs. Celery's own command would hold 7 MB of libraries for an interactive shell."""

import sys

from memoryhub.celery import app

THREADS = 4

if __name__ == "__main__":
    worker = app.Worker(
        concurrency=THREADS, quiet=True, without_gossip=True, without_mingle=True, without_heartbeat=True
    )
    worker.start()
    sys.exit(worker.exitcode)
