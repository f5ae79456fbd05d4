"""Carries staff's correction of a snapshot into an earlier one. Needs no Django."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

WORDS = ("relationship", "observations", "player_claims", "handoff")


def carried_back(earlier: Mapping[str, Any], before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """The changes to `earlier`. Only words that were corrected change there: a save learns nothing of its future."""
    changes = {}
    for name in WORDS:
        if isinstance(before[name], list):
            replacements = _replacements(before[name], after[name])
            items = [replacements.get(item, item) for item in earlier[name]]
            value: Any = [item for item in items if item is not None]
        else:
            value = after[name] if before[name] and earlier[name] == before[name] else earlier[name]
        if value != earlier[name]:
            changes[name] = value
    return changes


def _replacements(before: list[str], after: list[str]) -> dict[str, str | None]:
    """For each item that is gone, the new one in its place, or None."""
    replacements: dict[str, str | None] = {}
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        arrived = iter(item for item in after[new_start:new_end] if item not in before)
        replacements |= {item: next(arrived, None) for item in before[start:end] if item not in after}
    return replacements
