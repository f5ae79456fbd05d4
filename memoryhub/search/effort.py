"""How much is embedded at a time. The model's time goes by the length of the texts."""

from collections.abc import Collection
from typing import TypeVar

from memoryhub.core.batches import count_within

Key = TypeVar("Key")

# A request embeds this much itself. It leaves more to a worker, and a search matches that by words meanwhile.
# The first line of a speaker who is new to the process takes three short runs more.
MOST_TEXTS_ON_THE_SPOT = 8
MOST_CHARACTERS_ON_THE_SPOT = 4000
# A worker embeds this much, and then another world has its turn.
CHARACTERS_PER_BATCH = 32_000


def is_quick(texts: Collection[str]) -> bool:
    return len(texts) <= MOST_TEXTS_ON_THE_SPOT and sum(map(len, texts)) <= MOST_CHARACTERS_ON_THE_SPOT


def quick_ones(texts: dict[Key, str]) -> dict[Key, str]:
    """Those that a search embeds itself: of a few, the shortest."""
    if len(texts) > MOST_TEXTS_ON_THE_SPOT:
        return {}
    shortest = sorted(texts, key=lambda key: len(texts[key]))
    count = count_within(MOST_CHARACTERS_ON_THE_SPOT, (texts[key] for key in shortest))
    return {key: texts[key] for key in shortest[:count]}
