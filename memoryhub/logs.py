"""Log lines that carry the request's id, and nothing that a player said or is called."""

import logging
import traceback
from contextvars import ContextVar
from typing import Any

request_id: ContextVar[str] = ContextVar("request_id", default="-")


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name} [{request_id}] {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        record.request_id = request_id.get()
        if record.name.startswith(("django.request", "django.security")):
            # Django's own line has the path, which may hold a player's id or a signed link.
            record.msg, record.args = "A request ended with status %s.", (getattr(record, "status_code", "unknown"),)
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        """Where it happened and its type. Its message is left out: that often quotes the data."""
        parts, error, seen = [], ei[1], set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            frames = "".join(traceback.format_tb(error.__traceback__))
            parts.append(f"Traceback (most recent call last):\n{frames}{type(error).__qualname__}")
            error = error.__cause__ or error.__context__
        return "\n".join(reversed(parts))


def has_exception(record: logging.LogRecord) -> bool:
    """Django logs every 5xx, each 503 of /ready too. Those of the API are logged with their cause where they arise."""
    return record.exc_info is not None
