"""Marks what differs between two snapshots."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

LABELS = {
    "relationship": ("Relationship", ""),
    "observations": ("Observations", "Asserted as fact"),
    "player_claims": ("Player's claims", "Unverified"),
    "handoff": ("Handoff", "A suggestion"),
}


class Piece(NamedTuple):
    text: str
    changed: bool
    deleted: bool = False


class Item(NamedTuple):
    pieces: list[Piece]
    was_a_claim: bool = False


class Part(NamedTuple):
    field: str
    label: str
    hint: str
    before: list[Item]
    after: list[Item]

    @property
    def removed(self) -> list[Item]:
        """The items that went altogether."""
        return [item for item in self.before if all(piece.changed for piece in item.pieces)]


def compare(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Part]:
    parts = []
    for field, (label, hint) in LABELS.items():
        old, new = _items(before.get(field)), _items(after.get(field))
        old_items, new_items = _compare_items(old, new)
        if field == "observations":
            # A claim that turns into a fact is the change that a reviewer must not miss.
            claims = set(before.get("player_claims", ())) - set(old)
            new_items = [Item(item.pieces, text in claims) for item, text in zip(new_items, new, strict=True)]
        parts.append(Part(field, label, hint, old_items, new_items))
    return parts


def _items(value: str | list[str] | None) -> list[str]:
    return value if isinstance(value, list) else [value] if value else []


def _compare_items(old: Sequence[str], new: Sequence[str]) -> tuple[list[Item], list[Item]]:
    """An item that was reworded is marked word by word, and any other as a whole."""
    before = {text: [Piece(text, text not in new)] for text in old}
    after = {text: [Piece(text, text not in old)] for text in new}
    gone = [text for text in before if text not in new]
    for text in (text for text in after if text not in old):
        matchers = {own: SequenceMatcher(None, _words(own), _words(text), autojunk=False) for own in gone}
        closest = max(matchers, key=lambda own: matchers[own].ratio(), default=None)
        if closest is not None and matchers[closest].ratio() >= 0.5:
            gone.remove(closest)
            steps = matchers[closest].get_opcodes()
            before[closest] = _pieces(closest, [(start, end, tag) for tag, start, end, _, _ in steps])
            after[text] = _with_deletions(closest, text, steps)
    return [Item(before[text]) for text in old], [Item(after[text]) for text in new]


def _with_deletions(old: str, new: str, steps: Sequence[tuple[str, int, int, int, int]]) -> list[Piece]:
    pieces = []
    for tag, old_start, old_end, start, end in steps:
        if tag != "equal":
            pieces += [piece._replace(deleted=True) for piece in _pieces(old, [(old_start, old_end, tag)])]
        pieces += _pieces(new, [(start, end, tag)])
    return pieces


def _words(text: str) -> list[str]:
    return re.findall(r"\w+\s*|\W\s*", text)


def _pieces(text: str, spans: Sequence[tuple[int, int, str]]) -> list[Piece]:
    words = _words(text)
    return [Piece("".join(words[start:end]), tag != "equal") for start, end, tag in spans if start < end]
