"""What a reader makes of a file: plain data within the API's bounds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from gamemem.bank.entry import GameMemory
from memoryhub.core.records.report import Skipped

MAX_ENTRIES = 500_000
MAX_LORE = 50_000


class UnreadableFile(Exception):
    """The only error that a reader raises. It names a cause and a position, and never quotes the file."""


class Names(NamedTuple):
    """What `{{char}}` and `{{user}}` stand for."""

    char: str = "the character"
    user: str = "the player"


class Lore(NamedTuple):
    text: str
    keys: tuple[str, ...] = ()
    secondary_keys: tuple[str, ...] = ()
    logic: str = "and_any"
    constant: bool = False
    enabled: bool = True
    case_sensitive: bool = False
    whole_words: bool = True
    partial_phrases: bool = False
    regex: bool = False
    recursive: bool = False
    direct_only: bool = False
    scan_depth: int | None = None
    priority: int = 0
    # Characters as the file names them. The import makes `npc` of them.
    only_for: tuple[str, ...] = ()
    not_for: tuple[str, ...] = ()
    npc: str | None = None


@dataclass
class Character:
    name: str
    persona: str
    lore: list[Lore]
    # The length of each sentence of its description, by digest: what tells it from a namesake.
    sentences: dict[str, int]
    creator: str = ""


class Message(NamedTuple):
    text: str
    speaker: str | None = None
    occurred_at: datetime | None = None
    turn: int | None = None
    is_user: bool = False
    present: tuple[str, ...] | None = None  # avatars
    # The import makes these of the two above.
    author: str | None = None
    witnesses: list[str] | None = None


class Thread(NamedTuple):
    messages: list[Message]
    kind: str = "note"
    # What the file's own program knows it by, in every version of the file.
    identity: str = ""
    # Where a file has several threads: its number, and the index of the character that it is with.
    number: int | None = None
    character: int | None = None
    names_of_avatars: Mapping[str, str] = {}
    npc: str | None = None  # who alone is to know it


class Decision(NamedTuple):
    place: str
    # An id made from the row, for when it has no `episode_id` or shares one.
    own_id: str
    fields: dict[str, Any]


@dataclass
class Contents:
    format: str
    skipped: list[Skipped] = field(default_factory=list)
    characters: list[Character] = field(default_factory=list)
    lore: list[Lore] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    banks: dict[str, dict[str, list[GameMemory]]] = field(default_factory=dict)
