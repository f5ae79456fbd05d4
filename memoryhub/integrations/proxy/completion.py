"""Reads what a model said out of its reply, whole or streamed. Needs no Django."""

import json
from collections import defaultdict
from typing import Any

from memoryhub.core.llm_answers import text_of

BAD_ENDINGS = ("content_filter", "error", "abort")
END_OF_STREAM = b"[DONE]"
MOST_CHOICES = 8


class Completion:
    def __init__(self, choices_asked_for: int = 1) -> None:
        self._asked_for = choices_asked_for
        self._pieces: dict[int, list[str]] = defaultdict(list)  # by the choice's index
        self._endings: dict[int, Any] = {}
        self._has_failed = self._has_ended = False

    @property
    def is_finished(self) -> bool:
        return not self._has_failed and (self._has_ended or len(self._endings) >= self._asked_for)

    def texts(self) -> list[str]:
        """Of the choices that ended well, the first first."""
        good = [index for index in sorted(self._pieces) if self._endings.get(index) not in BAD_ENDINGS]
        return ["".join(self._pieces[index]) for index in good[:MOST_CHOICES]]

    def read_whole(self, content: bytes) -> None:
        self._read(content, "message")
        self._has_ended = True

    def read_lines(self, lines: bytes) -> None:
        """Whole lines of an event stream."""
        for line in lines.splitlines():
            field, _, value = line.partition(b":")
            value = value.strip()
            if field == b"error" or (field, value) == (b"event", b"error"):
                self._has_failed = True
            elif field == b"data" and value == END_OF_STREAM:
                self._has_ended = True
            elif field == b"data" and value:
                self._read(value, "delta")

    def _read(self, content: bytes, holder: str) -> None:
        try:
            reply = json.loads(content)
            self._has_failed |= bool(reply.get("error"))
            for place, choice in enumerate(reply.get("choices") or ()):
                index = int(choice.get("index") or (place if holder == "message" else 0))
                self._pieces[index].append(text_of((choice.get(holder) or {}).get("content"), between_parts=""))
                if choice.get("finish_reason"):
                    self._endings[index] = choice["finish_reason"]
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            self._has_failed = True
