"""The one way to write to the database."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection, transaction
from filelock import FileLock, Timeout

from memoryhub.core.errors import StorageUnavailable

PATIENCE_SECONDS = 30
TRACES_FILE = "rewrite.wanted"

_thread_turn = threading.Lock()
_process_turn = FileLock(settings.RUN_DIR / "write.lock")


@contextmanager
def write_transaction(patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    """An atomic block. On SQLite, writers queue for it: left to its own retries, one can starve for seconds."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            yield
    else:
        with _turn_to_write(patience), transaction.atomic():
            yield


@contextmanager
def read_snapshot() -> Iterator[None]:
    """Every read inside sees the database as it was at the first, and no writer waits for it."""
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def note_traces() -> None:
    """For whoever deletes players' words without a rewrite. The next erasure rewrites, even if it finds no row."""
    if connection.vendor == "sqlite":
        (settings.RUN_DIR / TRACES_FILE).touch()


def has_traces() -> bool:
    return (settings.RUN_DIR / TRACES_FILE).exists()


def rewrite_database() -> None:
    """Leaves no trace of deleted rows in SQLite's pages. Writers wait meanwhile.

    `secure_delete` is not enough: it misses the copies that are left when rows move between pages.
    """
    if connection.vendor == "sqlite":
        with _turn_to_write(), connection.cursor() as cursor:
            cursor.execute("VACUUM")
            (settings.RUN_DIR / TRACES_FILE).unlink(missing_ok=True)


def empty_write_ahead_log() -> None:
    """Until then, SQLite's files still hold the old pages."""
    if connection.vendor != "sqlite":
        return
    with _turn_to_write(), connection.cursor() as cursor:
        [patience] = cursor.execute("PRAGMA busy_timeout").fetchone()
        # It waits for readers, and every writer waits for it.
        cursor.execute("PRAGMA busy_timeout = 500")
        try:
            blocked, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience}")
    if blocked:
        raise StorageUnavailable("A long read, such as a backup, keeps the write-ahead log from being emptied.")


@contextmanager
def _turn_to_write(patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    busy = StorageUnavailable(f"The database was busy with other writes for {patience} s. Try again.")
    if not _thread_turn.acquire(timeout=patience):
        raise busy
    try:
        with _process_turn.acquire(timeout=patience, poll_interval=0.001):
            yield
    except Timeout:
        raise busy from None
    finally:
        _thread_turn.release()
