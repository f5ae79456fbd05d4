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

PERSONA, PERSONALITY = 700, 250
SCENARIO = "Scenario: "
MAX_DESCRIPTION = 1_000_000
SENTENCES_COMPARED = 500

_USER = r"\{\{user\}\}|<user>|you|user|interviewer"
_SEPARATOR = re.compile(r"\s*(?:<START>|END_OF_DIALOG)\s*", re.IGNORECASE)
_DIALOGUE = re.compile(
    rf"^[ \t]*(?:<START>|(?:{_USER})[ \t]*:|\{{\{{char\}}\}}:[ \t]*[\"“*])", re.IGNORECASE | re.MULTILINE
)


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
    return Character(name, _persona(name, parts, names) if passages else whole, passages, lengths)


def _persona(name: str, parts: Mapping[str, str], names: Names) -> str:
    """Of a card that is too long: who they are, with a share for each part, and without sample dialogue."""
    texts = [label + filled for label, text in parts.items() if (filled := prose.fill(_described(text, name), names))]
    if not texts:
        return next(long_texts.pieces(prose.fill("\n\n".join(parts.values()), names), PERSONA), name)
    first, *others = texts
    kept = {}
    # The personality has a share of its own. The scenario gets what is left.
    if others and not others[0].startswith(SCENARIO):
        kept[1] = next(long_texts.pieces(others[0], max(PERSONALITY, PERSONA - len(first) - 2)))
    for place, text in enumerate(texts):
        room = PERSONA - sum(len(each) + 2 for each in kept.values())
        if place not in kept and (room >= PERSONALITY or room >= len(text)):
            kept[place] = next(long_texts.pieces(text, room))
    return "\n\n".join(kept[place] for place in sorted(kept))


def _described(text: str, name: str) -> str:
    """Without sample dialogue. A lone "{{char}}: [tall, kind]" is a description."""
    speech = re.compile(rf"\s*(?:{_USER}|\{{\{{char\}}\}}|<bot>|{re.escape(name)})\s*:(?!\s*\[)", re.IGNORECASE)
    if not _DIALOGUE.search(text):
        return text
    kept, in_dialogue = [], False
    for line in text.split("\n"):
        goes_on = in_dialogue and line.lstrip().startswith(("*", '"', "“"))
        in_dialogue = bool(
            goes_on or speech.match(line) or _SEPARATOR.fullmatch(line) or (in_dialogue and not line.strip())
        )
        if not in_dialogue:
            kept.append(line)
    return "\n".join(kept)


def _words(sentence: str) -> str:
    """Without the spaces, quotes and encodings of accents that an editor may change on saving."""
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", sentence))
