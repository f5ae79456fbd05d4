"""The two tiers: merging, trimming and promotion."""

import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from gamemem.bank.entry import EMPTY_SUMMARY, GameMemory
from gamemem.prompt.lines import one_line

BASIC_IMPORTANCE = 0.7
CHANNEL_IMPORTANCE = 0.3
CHANNEL_IN_SUMMARY = 10
BLEED_MARK = "[BLEED-THROUGH]"

Tier = dict[str, GameMemory]


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, or in how an accent is encoded."""
    folded = unicodedata.normalize("NFD", unicodedata.normalize("NFD", label).casefold())
    return folded.replace("i\N{COMBINING DOT ABOVE}", "i")  # Turkish İ


def by_importance(memories: Iterable[GameMemory]) -> list[GameMemory]:
    return sorted(memories, key=lambda memory: (-memory.importance, memory.created_at))


@dataclass
class Stored:
    memory: GameMemory
    evicted: list[str]
    promoted: bool = False


@dataclass
class Bank:
    """Each tier by `label_key`: basic with the longest unreferenced first, channel with the oldest first."""

    basic: Tier = field(default_factory=dict)
    channel: Tier = field(default_factory=dict)

    def store_basic(self, memory: GameMemory, size: int, *, sparing: Collection[str] = ()) -> Stored:
        """The entries with a key in `sparing` are evicted last."""
        key = label_key(memory.label)
        # Taken out and put back, so that it comes last.
        known = self.basic.pop(key, None)
        stored = _merge(known, memory)
        self.basic[key] = stored
        return Stored(stored, _evict(self.basic, self._weakest_first(sparing), size))

    def trim(self, basic_size: int, channel_size: int) -> list[str]:
        """Returns the labels that went."""
        from_basic = _evict(self.basic, self._weakest_first(), basic_size)
        return from_basic + _evict(self.channel, list(self.channel), channel_size)

    def tier(self, name: str) -> Tier:
        return self.basic if name == "basic" else self.channel

    def _weakest_first(self, sparing: Collection[str] = ()) -> list[str]:
        basic = self.basic
        return sorted(basic, key=lambda key: (key in sparing, basic[key].importance, basic[key].turn_last_referenced))

    def store_channel(self, memory: GameMemory, size: int, *, promote_at: int, basic_size: int) -> Stored:
        key = label_key(memory.label)
        stored = _merge(self.channel.get(key), memory)
        self.channel[key] = stored
        if stored.reference_count < promote_at:
            return Stored(stored, _evict(self.channel, list(self.channel), size))
        del self.channel[key]
        in_basic = self.store_basic(replace(stored, importance=BASIC_IMPORTANCE), basic_size)
        return replace(in_basic, promoted=True)

    def recent(self) -> list[GameMemory]:
        return list(self.channel.values())[-CHANNEL_IN_SUMMARY:]

    def summary(self) -> str:
        lines = []
        if self.basic:
            lines.append("Known:")
            lines.extend(basic_line(memory) for memory in by_importance(self.basic.values()))
        if self.channel:
            lines.append("Recently:")
            lines.extend(channel_line(memory) for memory in self.recent())
        return "\n".join(lines) or EMPTY_SUMMARY


def basic_line(memory: GameMemory) -> str:
    mark = f"{BLEED_MARK} " if memory.glitched else ""
    return one_line(f"- {mark}[{memory.category}] {memory.label}: {memory.content}")


def channel_line(memory: GameMemory) -> str:
    return one_line(f"- {memory.label}: {memory.content}")


def _merge(known: GameMemory | None, new: GameMemory) -> GameMemory:
    if known is None:
        return new
    return replace(
        known,
        content=new.content,
        importance=max(known.importance, new.importance),
        reference_count=known.reference_count + 1,
        turn_last_referenced=new.turn_last_referenced,
        # An entry promoted from channel has no category yet, so it may still be given one.
        category=new.category if known.category == GameMemory.category else known.category,
        glitched=known.glitched or new.glitched,
        source_game=new.source_game or known.source_game,
    )


def _evict(tier: Tier, first_to_go: list[str], size: int) -> list[str]:
    """Removes entries until the tier has at most `size`. Returns their labels."""
    excess = max(0, len(tier) - size)
    labels = []
    for key in first_to_go[:excess]:
        labels.append(tier.pop(key).label)
    return labels
