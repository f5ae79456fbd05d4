"""Agnai's memory books."""

import re

from memoryhub.transfer.readers.contents import Contents, Lore, Names
from memoryhub.transfer.readers.lore_entries import Entry, entries_in
from memoryhub.transfer.readers.nodes import Node


def recognises(root: Node) -> bool:
    return root["kind"].value == "memory" and "entries" in root


def read(root: Node, names: Names) -> Contents:
    lore = [each for node in entries_in(root["entries"]) for each in _read_entry(Entry(node, names))]
    return Contents("agnai", root.skipped, lore=lore)


def _read_entry(entry: Entry) -> list[Lore]:
    node = entry.node
    rules = Lore("", enabled=node["enabled"].flag(True), priority=int(node["priority"].number(0)))
    return entry.lore(node["entry"], [*map(_with_wildcards, entry.key_list(node["keywords"]))], [], rules)


def _with_wildcards(key: str) -> str:
    """A star stands for any letters."""
    if "*" not in key:
        return key
    parts = (re.sub(r"[\\^$.|?+()\[\]{}/]", r"\\\g<0>", part) for part in re.split(r"\*+", key.strip()))
    return r"/\b" + r"\w*".join(parts) + r"\b/i"
