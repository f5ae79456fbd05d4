"""A character from its description, whichever program it came from."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import islice

from memoryhub.core import long_texts
from memoryhub.core.digests import digest
from memoryhub.transfer.readers import prose
from memoryhub.transfer.readers.contents import Character, Lore, Names
from memoryhub.transfer.readers.nodes import Node

PERSONA = 700
MAX_DESCRIPTION = 1_000_000
SENTENCES_COMPARED = 500


def describe(node: Node, name: str, parts: Mapping[str, str], names: Names) -> Character:
    """`parts` maps what to put before a text to the text, the description first."""
    if sum(map(len, parts.values())) > MAX_DESCRIPTION:
        node.refuse(f"The description is over the limit of {MAX_DESCRIPTION:,} characters.")
    filled = {label: prose.fill(text, names) for label, text in parts.items()}
    whole = "\n\n".join(label + text for label, text in filled.items() if text) or name
    if prose.has_macros(whole):
        node.skip("Macros other than {{char}} and {{user}} are not run, and stay as written.")
    passages = [Lore(text) for text in prose.passages(whole)] if len(whole) > PERSONA else []
    description = next(filter(None, parts.values()), "")
    sentences = filter(None, map(_words, long_texts.SENTENCE_END.split(description)))
    lengths = {digest(sentence): len(sentence) for sentence in islice(sentences, SENTENCES_COMPARED)}
    return Character(name, next(long_texts.pieces(whole, PERSONA)), passages, lengths)


def _words(sentence: str) -> str:
    """Without the spaces, quotes and encodings of accents that an editor may change on saving."""
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", sentence))
