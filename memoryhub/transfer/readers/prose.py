"""Fills in macros, and cuts a description into passages."""

import re
from collections.abc import Iterator

from memoryhub.core.long_texts import SENTENCE_END, pieces
from memoryhub.transfer.readers.contents import Names

SHORTEST_PASSAGE = 60
LONGEST_PASSAGE = 400

_NAME = re.compile(r"(?P<char>\{\{ ?char ?\}\}|<bot>|<char>)|\{\{ ?user ?\}\}|<user>", re.IGNORECASE)
_COMMENT = re.compile(r"\{\{(?://|comment:|hidden_key:)[^{}]*\}\}", re.IGNORECASE)
_MACRO = re.compile(r"\{\{[^{}]+\}\}")


def fill(text: str, names: Names) -> str:
    named = _NAME.sub(lambda macro: names.char if macro["char"] else names.user, text)
    return _COMMENT.sub("", named).strip()


def has_macros(text: str) -> bool:
    return _MACRO.search(text) is not None


def passages(text: str) -> Iterator[str]:
    """A sentence each, with short ones joined to the next: in a longer passage, a question misses a single fact."""
    start = 0
    for end in SENTENCE_END.finditer(text):
        if end.end() - start >= SHORTEST_PASSAGE:
            yield from pieces(text[start : end.end()], LONGEST_PASSAGE)
            start = end.end()
    yield from pieces(text[start:], LONGEST_PASSAGE)
