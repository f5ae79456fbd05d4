"""NovelAI's lorebooks."""

from gamemem.lore.patterns import is_pattern
from memoryhub.transfer.readers.contents import Contents, Lore, Names
from memoryhub.transfer.readers.lore_entries import Entry, entries_in
from memoryhub.transfer.readers.nodes import Node


def recognises(root: Node) -> bool:
    return "lorebookVersion" in root and isinstance(root["entries"].value, list)


def read(root: Node, names: Names) -> Contents:
    lore = [each for node in entries_in(root["entries"]) for each in _read_entry(Entry(node, names))]
    return Contents("novelai", root.skipped, lore=lore)


def _read_entry(entry: Entry) -> list[Lore]:
    node = entry.node
    keys, also_needed = entry.key_list(node["keys"]), []
    # "a & b" wants both. An entry here has room for one such key.
    joined = [key for key in keys if " & " in key and not is_pattern(key)]
    if joined and len(keys) == 1:
        first, *also_needed = keys[0].split(" & ")
        keys = [first]
    elif joined:
        keys = [key for key in keys if key not in joined]
        entry.ignored.append("keys joined by &, beside others")
    rules = Lore(
        "",
        logic="and_all" if also_needed else "and_any",
        constant=node["forceActivation"].flag(),
        enabled=node["enabled"].flag(True),
        priority=int(node["contextConfig"]["budgetPriority"].number(0)),
    )
    if node["loreBiasGroups"].value and any(group["phrases"].value for group in node["loreBiasGroups"].items()):
        entry.ignored.append("phrase bias")
    if node["advancedConditions"].value:
        entry.unkept.append("advanced conditions")
    return entry.lore(node["text"], keys, also_needed, rules)
