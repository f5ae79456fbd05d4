"""Cuts a long text where a reader would. Needs no Django."""

import re
from collections.abc import Iterator

from memoryhub.core.limits import MAX_TEXT

SENTENCE_END = re.compile(r"[.!?…।؟][\"'”’»)\]*]{0,3}(?=\s)|[。！？][」』）]{0,3}|\n")

_SPACE = re.compile(r"\s")
_NOT_SPACE = re.compile(r"\S")


def pieces(text: str, size: int = MAX_TEXT) -> Iterator[str]:
    """The whole text in parts of at most `size`, each cut at a sentence's end, else at a space, else anywhere."""
    start = 0
    while word := _NOT_SPACE.search(text, start):
        start = word.start()
        end = len(text) if len(text) - start <= size else _cut(text, start, start + size)
        yield text[start:end].rstrip()
        start = end


def _cut(text: str, start: int, limit: int) -> int:
    for boundary in (SENTENCE_END, _SPACE):
        if ends := [found.end() for found in boundary.finditer(text, start, limit + 1) if found.end() <= limit]:
            return ends[-1]
    return limit
