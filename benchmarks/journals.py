"""Made-up journals and questions, the same at every run."""

import itertools
import random
from datetime import UTC, datetime, timedelta
from typing import Any

SPEAKERS = ["Mara", "Wren", "Osric", "Tamsin", "Brother Hale", "Captain Idris"]
PEOPLE = "the smith|a pilgrim|my brother|the harbour master|a smuggler|the baker|an old soldier|the widow".split("|")
DEEDS = "sold|stole|mended|buried|found|lost|borrowed|burned|painted|carried|hid|traded|sharpened|weighed".split("|")
QUALITIES = "silver|broken|heavy|cursed|green|ancient|tiny|wet|stolen|royal|rusty|woollen|carved|foreign".split("|")
THINGS = "lantern|chart|anchor|ring|letter|barrel|sword|net|compass|cloak|key|bell|flute|ledger|oar|mask".split("|")
PLACES = "the pier|the mill|the lighthouse|the tavern|the salt marsh|the chapel|the north road|the ferry".split("|")
ASIDES = [
    "Nobody has spoken of it since.",
    "I saw it with my own eyes, yesterday.",
    "Do you think the guards know?",
    "It cost {number} coins, and that was cheap.",
    "That was {number} days before the storm.",
    "You should ask about it at {place}.",
]
FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)


_asked = itertools.count()


def unseen(query: str) -> str:
    """The same words, in a form that the server's cache of embedded queries has never had."""
    return query + f"{next(_asked):b}".replace("0", " ").replace("1", "\t")


def line(dice: random.Random) -> str:
    deed = f"{dice.choice(PEOPLE)} {dice.choice(DEEDS)} the {dice.choice(QUALITIES)} {dice.choice(THINGS)}"
    aside = dice.choice(ASIDES).format(number=dice.randrange(2, 500), place=dice.choice(PLACES))
    return f"{deed.capitalize()} near {dice.choice(PLACES)}. {aside}"


def question(dice: random.Random) -> str:
    thing = f"{dice.choice(QUALITIES)} {dice.choice(THINGS)}"
    return unseen(f"What did {dice.choice(SPEAKERS)} say about the {thing} at {dice.choice(PLACES)}?")


def journal(size: int, seed: int = 0) -> list[dict[str, Any]]:
    """Scenes of twenty lines, a day apart. One line in ten is for some NPCs only."""
    dice = random.Random(seed)
    return [
        {
            "text": line(dice),
            "speaker": dice.choice(SPEAKERS),
            "turn": turn,
            "occurred_at": (FIRST_DAY + timedelta(days=turn // 20)).isoformat(),
            "witnesses": dice.sample(["mara", "osric", "tamsin"], 2) if dice.random() < 0.1 else None,
        }
        for turn in range(size)
    ]
