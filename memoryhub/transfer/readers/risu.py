"""RisuAI's lorebooks."""

from memoryhub.transfer.readers.contents import Contents, Lore, Names
from memoryhub.transfer.readers.lore_entries import Entry, entries_in
from memoryhub.transfer.readers.nodes import Node


def recognises(root: Node) -> bool:
    return root["type"].value == "risu" and isinstance(root["data"].value, list)


def read(root: Node, names: Names) -> Contents:
    entries = [Entry(node, names) for node in entries_in(root["data"]) if node["mode"].value != "folder"]
    return Contents("risu", root.skipped, lore=[each for entry in entries for each in _read_entry(entry)])


def _read_entry(entry: Entry) -> list[Lore]:
    node = entry.node
    if node["activationPercent"].number(100) < 100:
        entry.unkept.append("probability")
    rules = Lore("", constant=node["alwaysActive"].flag(), priority=int(node["insertorder"].number(0)))
    secondary = entry.key_list(node["secondkey"]) if node["selective"].flag() else []
    return entry.lore(node["content"], entry.key_list(node["key"]), secondary, rules)
