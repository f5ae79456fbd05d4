"""The processes that `serve` runs."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from memoryhub.core.allocator import FEW_POOLS
from memoryhub.server.ports import LOOPBACK

# -P keeps the folder that `serve` was started in from shadowing an import.
PYTHON = (sys.executable, "-P")
WORKER_THREADS = 4
MOST_CONNECTIONS = 4096


@dataclass(frozen=True)
class Child:
    name: str
    command: tuple[str, ...]
    quiet: bool = False
    # A file that it creates and holds open. Should that be deleted, it is restarted so that it makes a new one.
    needs: Path | None = None

    def has_its_file(self) -> bool:
        return self.needs is None or self.needs.exists()


def environment() -> dict[str, str]:
    """Children find the same code and the same data, also in a checkout that is not installed."""
    search_path = [str(settings.PACKAGE_DIR.parent), os.environ.get("PYTHONPATH")]
    return {
        **FEW_POOLS,
        **os.environ,
        "MEMORYHUB_DATA_DIR": str(settings.DATA_DIR),
        "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
        # Celery warns root about pickled messages, which it is not set to accept.
        "PYTHONWARNINGS": "ignore:You're running the worker with superuser privileges",
        # Prometheus's client then keeps its counts in files, so that any web process can report them all.
        **({"PROMETHEUS_MULTIPROC_DIR": str(metrics_folder())} if settings.WEB_PROCESSES > 1 else {}),
    }


def metrics_folder() -> Path:
    return settings.RUN_DIR / "metrics"


def web(address: str, port: int) -> Child:
    listening = ("--host", address, "--port", str(port))
    options = ("--interface", "asgi", "--no-ws", *listening, "--workers", str(settings.WEB_PROCESSES))
    # A proxied chat takes two files, and the server needs some of its own.
    connections = min(MOST_CONNECTIONS, _raise_limit_of_open_files() // 3)
    limits = ("--backpressure", str(connections), "--workers-kill-timeout", "3", "--log-level", "error")
    return Child("web server", (*PYTHON, "-m", "granian", *options, *limits, "memoryhub.asgi:application"))


def _raise_limit_of_open_files() -> int:
    """Children inherit it. Systems start with as few as 256."""
    wanted = 3 * MOST_CONNECTIONS
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return wanted if soft < 0 else soft


def worker() -> Child:
    celery = (*PYTHON, "-m", "celery", "--quiet", "-A", "memoryhub", "worker", "--concurrency", str(WORKER_THREADS))
    alone = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    return Child("worker", (*celery, *alone), quiet=True)


def chroma(port: int) -> Child:
    # All that `chroma run` does, without first importing Chroma's Python client, which takes 70 MB.
    # The binding is private to chromadb: https://github.com/chroma-core/chroma/pull/3986
    program = "import sys, chromadb_rust_bindings; chromadb_rust_bindings.cli(sys.argv)"
    folder = settings.DATA_DIR / "chroma"
    options = ("--path", str(folder), "--host", LOOPBACK, "--port", str(port))
    return Child(
        "Chroma server", (*PYTHON, "-c", program, "run", *options), quiet=True, needs=folder / "chroma.sqlite3"
    )
