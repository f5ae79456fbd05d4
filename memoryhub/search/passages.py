"""Cuts a long text into the passages that are embedded one by one."""

import re
from collections.abc import Callable

Tokens = list[int]

# One vector for a whole page says little about any one sentence, so passages are far shorter than a model's window.
WHOLE_TOKENS = 96
PASSAGE_TOKENS = 64
ENDING_TOKENS = 24

# Part of the embedder's identity: raise the number when the same text would be cut differently.
RULE = f"1:{WHOLE_TOKENS}:{PASSAGE_TOKENS}:{ENDING_TOKENS}"

_SENTENCE_BREAK = re.compile(r"(?<=[.!?…।؟])\s+|(?<=[.!?…][\"'”’»)])\s+|(?<=[。！？])|\n+")
# WordPiece reads a run of over 100 characters as a single unknown token.
_UNBROKEN_RUN = re.compile(r"\S{80}(?=\S)")


def split_passages(text: str, tokenize: Callable[[str], Tokens], room: int) -> list[Tokens]:
    """The text's tokens in one or more passages, none longer than `room`, that leave nothing out."""
    text = _UNBROKEN_RUN.sub(r"\g<0> ", text)
    whole = tokenize(text)
    if len(whole) <= min(WHOLE_TOKENS, room):
        return [whole]

    size = min(PASSAGE_TOKENS, room)
    sentences = [tokens for sentence in _SENTENCE_BREAK.split(text) if (tokens := tokenize(sentence))]
    passages: list[Tokens] = [[]]
    for sentence in sentences:
        for start in range(0, len(sentence), size):
            piece = sentence[start : start + size]
            if len(passages[-1]) + len(piece) > size:
                passages.append([])
            passages[-1] += piece

    # A long speech often ends on its point, which gets a vector of its own.
    last = sentences[-1]
    ending = last if len(last) <= size else last[-min(ENDING_TOKENS, size) :]
    return passages if ending == passages[-1] else [*passages, ending]
