"""What the readers of all lorebooks share: an entry's keys, and what to do about a feature that MemoryHub lacks."""

import re
from dataclasses import dataclass, field

from gamemem.lore.patterns import InvalidPattern, check_pattern, is_pattern
from memoryhub.core import long_texts
from memoryhub.core.limits import MAX_BATCH, MAX_NAME
from memoryhub.transfer.readers import prose
from memoryhub.transfer.readers.contents import MAX_LORE, Lore, Names
from memoryhub.transfer.readers.nodes import Node

# Decorators of Character Card V3 and RisuAI that make an entry fire less often.
CONDITIONS = ("@@activate_only", "@@probability", "@@exclude_keys", "@@additional_keys", "@@is_", "@@dont_activate_")

_DECORATORS = re.compile(r"(?:@@.*(?:\n|$)\s*)+")


def entries_in(entries: Node) -> list[Node]:
    if isinstance(entries.value, dict | list) and len(entries.value) > MAX_LORE:
        entries.refuse(f"Has more than the limit of {MAX_LORE:,} lore entries.")
    return entries.items()


@dataclass
class Entry:
    """One entry while it is read."""

    node: Node
    names: Names
    # What it does without, and so fires no more often than its author meant.
    ignored: list[str] = field(default_factory=list)
    # What it would fire more often without.
    unkept: list[str] = field(default_factory=list)

    def key_list(self, keys: Node) -> list[str]:
        return keys.text().split(",") if isinstance(keys.value, str) else [key.text() for key in keys.items()]

    def lore(self, content: Node, keys: list[str], secondary_keys: list[str], rules: Lore) -> list[Lore]:
        """A long text gives several, with the same rules."""
        text = prose.fill(content.text(), self.names)
        decorators = found[0] if (found := _DECORATORS.match(text)) else ""
        if not (text := text.removeprefix(decorators)):
            self.node.skip("It has no content.")
            return []
        if prose.has_macros(text):
            self.ignored.append("macros")
        rules = self._decorated(rules, [line.strip() for line in decorators.splitlines() if line.strip()])
        primary = self._usable(keys, self.ignored)
        # A constant entry's secondary keys veto nothing there. Here they would.
        secondary = () if rules.constant else self._usable(secondary_keys, self.unkept)
        if self.unkept and rules.enabled:
            self.node.skip(f"Imported disabled, since this cannot be kept: {'; '.join(dict.fromkeys(self.unkept))}.")
        if self.ignored:
            self.node.skip(f"Imported without what is not supported: {'; '.join(dict.fromkeys(self.ignored))}.")
        rules = rules._replace(
            keys=primary,
            secondary_keys=secondary,
            regex=any(map(is_pattern, (*primary, *secondary))),
            enabled=rules.enabled and not self.unkept,
        )
        return [rules._replace(text=piece) for piece in long_texts.pieces(text)]

    def _decorated(self, rules: Lore, decorators: list[str]) -> Lore:
        for decorator in set(decorators) - {"@@activate", "@@dont_activate"}:
            (self.unkept if decorator.startswith(CONDITIONS) else self.ignored).append("decorators")
        if "@@activate" in decorators:
            return rules._replace(constant=True)
        return rules._replace(enabled=False) if "@@dont_activate" in decorators else rules

    def _usable(self, keys: list[str], problems: list[str]) -> tuple[str, ...]:
        given = list(dict.fromkeys(filter(None, (prose.fill(key, self.names) for key in keys))))
        usable = [key for key in given[:MAX_BATCH] if len(key) <= MAX_NAME and _can_be_read(key)]
        if usable != given:
            problems.append(f"keys that are invalid expressions, over {MAX_NAME} characters or past the {MAX_BATCH}th")
        return tuple(usable)


def _can_be_read(key: str) -> bool:
    try:
        if is_pattern(key):
            check_pattern(key)
    except InvalidPattern:
        return False
    return True
