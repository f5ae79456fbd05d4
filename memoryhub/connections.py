"""Closes the database connections of threads that have ended.

Django keeps one for each thread, and leaves that of an ended thread to the garbage collector. granian ends idle threads
and starts new ones, so their connections would pile up until PostgreSQL refuses more. They are closed when another
is opened: a finaliser that runs while granian tears a thread down crashes the process.
"""

import threading
import weakref
from typing import Any


class _Alive:
    """Only its thread refers to it, so it is freed as soon as that ends."""


_this_thread = threading.local()
_lock = threading.Lock()
_thread_of: dict[Any, weakref.ref[_Alive]] = {}  # by Django's wrapper of a connection


def close_those_of_ended_threads(connection: Any, **_: Any) -> None:
    """Receives Django's `connection_created`."""
    if not hasattr(_this_thread, "alive"):
        _this_thread.alive = _Alive()
    with _lock:
        _thread_of[connection] = weakref.ref(_this_thread.alive)
        for wrapper in [wrapper for wrapper, thread in _thread_of.items() if thread() is None]:
            del _thread_of[wrapper]
            if wrapper.connection is not None:
                wrapper.connection.close()


def adapt_to_a_pooler(connection: Any, **_: Any) -> None:
    """Receives `connection_created`. Behind PgBouncer the next statement may reach a server that lacks our cursor."""
    if connection.vendor == "postgresql":
        # A pooler makes up the process id that it greets with.
        [actual] = connection.connection.execute("SELECT pg_backend_pid()").fetchone()
        connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = actual != connection.connection.info.backend_pid
