"""AI Dungeon's world info and story cards: a bare list."""

from memoryhub.transfer.readers.contents import Contents, Lore, Names
from memoryhub.transfer.readers.lore_entries import Entry, entries_in
from memoryhub.transfer.readers.nodes import Node


def recognises(root: Node) -> bool:
    return any(isinstance(item, dict) and "keys" in item and {"entry", "value"} & item.keys() for item in root.value)


def read(root: Node, names: Names) -> Contents:
    lore = []
    for node in entries_in(root):
        entry = Entry(node, names)
        lore += entry.lore(node.first("entry", "value"), entry.key_list(node["keys"]), [], Lore(""))
    return Contents("ai_dungeon", root.skipped, lore=lore)
