"""SillyTavern's World Info, and the lorebook of a card, which has the same entries under other names."""

import re
from collections import Counter
from typing import NamedTuple

from gamemem.lore.patterns import is_pattern
from memoryhub.transfer.readers.contents import Contents, Lore, Names
from memoryhub.transfer.readers.lore_entries import Entry, entries_in
from memoryhub.transfer.readers.nodes import Node

LOGIC = {0.0: "and_any", 1.0: "not_all", 2.0: "not_any", 3.0: "and_all"}
# As SillyTavern is shipped.
SCAN_DEPTH, MOST_SCAN_DEPTH, ORDER = 2, 1000, 100
# Each makes an entry fire less often, if it is on.
CONDITIONS = {
    "cooldown": "cooldown",
    "delay": "delay",
    "delayUntilRecursion": "recursion only",
    "delay_until_recursion": "recursion only",
}

_PATTERN_SIGNS = re.compile(r"[|\\^\[]|\.[*+]")


class _Book(NamedTuple):
    is_recursive: bool
    scan_depth: int
    group_sizes: Counter[str]


def recognises(root: Node) -> bool:
    entries = _book(root)["entries"]
    return isinstance(entries.value, dict | list) and (
        not entries.value or any("content" in e for e in entries.items())
    )


def read(root: Node, names: Names) -> Contents:
    return Contents("world_info", root.skipped, lore=read_book(_book(root), names))


def read_book(book: Node, names: Names) -> list[Lore]:
    entries = [_with_extensions(entry) for entry in entries_in(book["entries"])]
    groups = Counter(group for entry in entries if _is_enabled(entry) for group in _groups_of(entry))
    shared = _Book(book["recursive_scanning"].flag(True), _depth(book["scan_depth"], SCAN_DEPTH), groups)
    return [lore for entry in entries for lore in _read_entry(entry, shared, names)]


def _book(root: Node) -> Node:
    return root["data"] if root["spec"].value == "lorebook_v3" else root


def _with_extensions(entry: Node) -> Node:
    """A card keeps SillyTavern's own settings under `extensions`."""
    extensions = entry["extensions"].value if isinstance(entry["extensions"].value, dict) else {}
    own = {name: value for name, value in entry.members().items() if value is not None}
    return Node({**extensions, **own}, entry.place, entry.skipped)


def _read_entry(node: Node, book: _Book, names: Names) -> list[Lore]:
    entry = Entry(node, names, unkept=_conditions(node, book))
    keys, secondary = entry.key_list(node.first("key", "keys")), []
    if node["selective"].flag("keysecondary" in node):
        secondary = entry.key_list(node.first("keysecondary", "secondary_keys"))
    if node["sticky"].value:
        entry.ignored.append("sticky")
    # SillyTavern sets `use_regex` on every entry that it writes, and itself goes by the slashes alone.
    if node["use_regex"].value and any(_PATTERN_SIGNS.search(key) and not is_pattern(key) for key in keys):
        entry.ignored.append("regular expressions without slashes, which are taken as plain keys")
    rules = Lore(
        "",
        logic=LOGIC.get(node["selectiveLogic"].number(0)) or node["selectiveLogic"].refuse("Must be 0 to 3."),
        constant=node["constant"].flag(),
        enabled=_is_enabled(node),
        case_sensitive=node.first("caseSensitive", "case_sensitive").flag(),
        whole_words=node.first("matchWholeWords", "match_whole_words").flag(True),
        partial_phrases=True,
        recursive=book.is_recursive and not node.first("preventRecursion", "prevent_recursion").flag(),
        direct_only=not book.is_recursive or node.first("excludeRecursion", "exclude_recursion").flag(),
        scan_depth=_depth(node.first("scanDepth", "scan_depth"), book.scan_depth),
        priority=int(node.first("order", "insertion_order").number(ORDER)),
    )
    rules = _filtered(rules, node["characterFilter"], entry)
    return entry.lore(node["content"], keys, secondary, rules)


def _is_enabled(entry: Node) -> bool:
    return not entry["disable"].flag(not entry["enabled"].flag(True))


def _groups_of(entry: Node) -> set[str]:
    return {group.strip() for group in entry["group"].text().split(",")} - {""}


def _depth(depth: Node, default: int) -> int:
    return min(max(int(depth.number(default)), 0), MOST_SCAN_DEPTH)


def _conditions(entry: Node, book: _Book) -> list[str]:
    found = [feature for name, feature in CONDITIONS.items() if entry[name].value not in (None, False, "", "0")]
    if entry["useProbability"].value is not False and entry["probability"].number(100) < 100:
        found.append("probability")
    if isinstance(triggers := entry["triggers"].value, list) and triggers and "normal" not in triggers:
        found.append("generation triggers")
    if any(book.group_sizes[group] > 1 for group in _groups_of(entry)):
        found.append("inclusion group, of which only one entry fires at a time")
    return found


def _filtered(rules: Lore, audience: Node, entry: Entry) -> Lore:
    if not isinstance(audience.value, dict):
        return rules
    if audience["tags"].value:
        entry.unkept.append("character filter by tags")
    named = tuple(filter(None, (name.name() for name in audience["names"].items())))
    if not named:
        return rules
    return rules._replace(not_for=named) if audience["isExclude"].flag() else rules._replace(only_for=named)
