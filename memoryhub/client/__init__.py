"""MemoryHub's Python client. It imports nothing of Django."""

from gamemem.bank.entry import GameMemory
from memoryhub.client import game_memory
from memoryhub.client.client import Client
from memoryhub.client.errors import (
    Conflict,
    Forbidden,
    GameFull,
    InvalidParams,
    JobFailed,
    JobUnfinished,
    MemoryHubError,
    NotFound,
    OutcomeUnknown,
    RateLimited,
    RequestTooLarge,
    ServerError,
    StaleRevision,
    StorageUnavailable,
    Unauthorized,
    Unreachable,
)
from memoryhub.client.lifestack import LifeStackMemory, OutcomeFeedback
from memoryhub.client.npc_memory import NPCMemory

__all__ = [
    "Client",
    "Conflict",
    "Forbidden",
    "GameFull",
    "GameMemory",
    "InvalidParams",
    "JobFailed",
    "JobUnfinished",
    "LifeStackMemory",
    "MemoryHubError",
    "NPCMemory",
    "NotFound",
    "OutcomeFeedback",
    "OutcomeUnknown",
    "RateLimited",
    "RequestTooLarge",
    "ServerError",
    "StaleRevision",
    "StorageUnavailable",
    "Unauthorized",
    "Unreachable",
    "game_memory",
]
