"""The processes that `serve` runs."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from memoryhub.core.allocator import FEW_POOLS

# -P keeps the folder that `serve` was started in from shadowing an import.
PYTHON = (sys.executable, "-P")
MOST_CONNECTIONS = 4096


@dataclass(frozen=True)
class Child:
    name: str
    command: tuple[str, ...]
    quiet: bool = False
    # Where it tells the others its port. The file must not outlast it, since anybody may take that port next.
    address_file: Path | None = None

    def withdraw_address(self) -> None:
        if self.address_file:
            self.address_file.unlink(missing_ok=True)


def environment() -> dict[str, str]:
    """Children find the same code and the same data, also in a checkout that is not installed."""
    search_path = [str(settings.PACKAGE_DIR.parent), os.environ.get("PYTHONPATH")]
    return {
        **FEW_POOLS,
        # Each of Chroma's stores would start a thread for every core.
        "TOKIO_WORKER_THREADS": "1",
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


def preparation(url: str, greeting: Path, *, demo: bool) -> Child:
    command = (*PYTHON, "-m", "memoryhub.server.preparing", url, str(greeting))
    return Child("preparation", (*command, "--demo") if demo else command)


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
    return Child("worker", (*PYTHON, "-m", "memoryhub.server.celery_worker"), quiet=True)


def chroma() -> Child:
    paths = (str(settings.CHROMA_DIR), str(settings.CHROMA_ADDRESS_FILE))
    command = (*PYTHON, "-m", "memoryhub.server.embedded_chroma", *paths)
    return Child("Chroma server", command, quiet=True, address_file=settings.CHROMA_ADDRESS_FILE)
