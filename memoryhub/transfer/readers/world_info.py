"""SillyTavern's World Info, and the lorebook of a card, which has the same entries under other names."""

import re
from typing import Any

from memoryhub.core import long_texts
from memoryhub.core.limits import MAX_BATCH, MAX_NAME
from memoryhub.transfer.readers import prose
from memoryhub.transfer.readers.contents import Contents, Lore, Names
from memoryhub.transfer.readers.nodes import Node

LOGIC = {0.0: "and_any", 1.0: "not_all", 2.0: "not_any", 3.0: "and_all"}
# Settings that change when an entry fires, if they are on.
UNSUPPORTED = {
    "caseSensitive": "case-sensitive keys",
    "case_sensitive": "case-sensitive keys",
    "group": "inclusion group",
    "sticky": "sticky",
    "cooldown": "cooldown",
    "delay": "delay",
    "delayUntilRecursion": "recursion only",
    "delay_until_recursion": "recursion only",
    "triggers": "generation triggers",
}

_SLASHED = re.compile(r"/.+/[a-z]*", re.DOTALL)
_PATTERN_SIGNS = re.compile(r"[|\\^\[]|\.[*+]")
_DECORATORS = re.compile(r"(?:@@.*(?:\n|$)\s*)+")


def recognises(root: Node) -> bool:
    entries = _book(root)["entries"]
    return isinstance(entries.value, dict | list) and (
        not entries.value or any("content" in e for e in entries.items())
    )


def read(root: Node, names: Names) -> Contents:
    return Contents("world_info", root.skipped, lore=read_entries(_book(root)["entries"], names))


def read_entries(entries: Node, names: Names) -> list[Lore]:
    return [lore for entry in entries.items() for lore in _read_entry(entry, names)]


def _book(root: Node) -> Node:
    return root["data"] if root["spec"].value == "lorebook_v3" else root


def _read_entry(entry: Node, names: Names) -> list[Lore]:
    text = prose.fill(entry["content"].text(), names)
    decorators = found[0] if (found := _DECORATORS.match(text)) else ""
    if not (text := text.removeprefix(decorators)):
        entry.skip("It has no content.")
        return []
    # A card keeps SillyTavern's own settings under `extensions`.
    extensions = entry["extensions"].value if isinstance(entry["extensions"].value, dict) else {}
    settings = Node({**extensions, **entry.members()}, entry.place, entry.skipped)
    ignored = _unsupported(settings) + ["decorators"] * bool(decorators) + ["macros"] * prose.has_macros(text)

    def keys(*field: str) -> tuple[str, ...]:
        given = _key_list(entry.first(*field), names)
        usable = [key for key in given if not _is_pattern(key, settings) and len(key) <= MAX_NAME][:MAX_BATCH]
        if usable != given:
            ignored.append(f"keys that are regular expressions, over {MAX_NAME} characters or past the {MAX_BATCH}th")
        return tuple(usable)

    constant = entry["constant"].flag() or "@@activate" in decorators.split()
    # In SillyTavern a constant entry's secondary keys veto nothing. Here they would.
    secondary_keys = keys("keysecondary", "secondary_keys") if entry["selective"].flag() and not constant else ()
    logic = LOGIC.get(settings["selectiveLogic"].number(0)) or settings["selectiveLogic"].refuse("Must be 0 to 3.")
    disabled = entry["disable"].flag(not entry["enabled"].flag(True)) or "@@dont_activate" in decorators.split()
    lore = Lore("", keys("key", "keys"), secondary_keys, logic, constant, not disabled)
    if ignored:
        entry.skip(f"Imported without what is not supported: {'; '.join(dict.fromkeys(ignored))}.")
    return [lore._replace(text=piece) for piece in long_texts.pieces(text)]


def _key_list(keys: Node, names: Names) -> list[str]:
    given = keys.text().split(",") if isinstance(keys.value, str) else [key.text() for key in keys.items()]
    return list(dict.fromkeys(filter(None, (prose.fill(key, names) for key in given))))


def _is_pattern(key: str, settings: Node) -> bool:
    # SillyTavern sets `use_regex` on every entry that it writes, plain keys or not.
    return bool(_SLASHED.fullmatch(key) or (settings["use_regex"].value and _PATTERN_SIGNS.search(key)))


def _unsupported(settings: Node) -> list[str]:
    found = [feature for name, feature in UNSUPPORTED.items() if settings[name].value]
    if settings["useProbability"].value is not False and settings["probability"].number(100) < 100:
        found.append("probability")
    audience: Any = settings["characterFilter"].value
    if isinstance(audience, dict) and (audience.get("names") or audience.get("tags")):
        found.append("character filter")
    return found
