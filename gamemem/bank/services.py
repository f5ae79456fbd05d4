"""Writing to a game's bank."""

from contextlib import suppress

from gamemem.bank.entry import GameMemory
from gamemem.bank.rules import BASIC_IMPORTANCE, CHANNEL_IMPORTANCE, Stored
from gamemem.bank.storage import editing_bank
from gamemem.games.revisions import GameRef, changing
from memoryhub.core.errors import NotFound


def store_basic(
    ref: GameRef,
    *,
    label: str,
    content: str,
    importance: float = BASIC_IMPORTANCE,
    category: str = GameMemory.category,
    turn: int = 0,
) -> Stored:
    memory = GameMemory(label, content, importance, turn_created=turn, turn_last_referenced=turn, category=category)
    with changing(ref) as change, editing_bank(change) as bank:
        return bank.store_basic(memory, ref.world.basic_size)


def store_channel(ref: GameRef, *, label: str, content: str, turn: int = 0) -> Stored:
    memory = GameMemory(label, content, CHANNEL_IMPORTANCE, turn_created=turn, turn_last_referenced=turn)
    world = ref.world
    with changing(ref) as change, editing_bank(change) as bank:
        return bank.store_channel(memory, world.channel_size, promote_at=world.promote_at, basic_size=world.basic_size)


def clear_bank(ref: GameRef) -> None:
    """The bank of a game that does not exist is empty already."""
    with suppress(NotFound), changing(ref, create=False) as change, editing_bank(change) as bank:
        bank.basic.clear()
        bank.channel.clear()
