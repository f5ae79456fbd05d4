from gamemem.models.games import Game, Presence, Version
from gamemem.models.journal import Memory, MemoryPresence

__all__ = ["Game", "Memory", "MemoryPresence", "Presence", "Version"]
