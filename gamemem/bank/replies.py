from typing import TypedDict, cast

from gamemem.bank.entry import GameMemory


class BankMemory(TypedDict):
    label: str
    content: str
    importance: float
    turn_created: int
    turn_last_referenced: int
    reference_count: int
    category: str
    glitched: bool
    source_game: str
    created_at: float


def present(memory: GameMemory) -> BankMemory:
    return cast(BankMemory, memory.to_dict())
