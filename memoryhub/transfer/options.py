"""What an import is asked to do."""

from dataclasses import dataclass

from memoryhub.core.api.fields import Id, OneOf, Text
from memoryhub.core.api.validation import Strict
from memoryhub.core.limits import MAX_NAME

BESIDE, REPLACE = "beside", "replace"


class OptionRules(Strict):
    npc = Id(required=False, help_text="The NPC that a card replaces, or that alone knows a lorebook or a chat.")
    game = Id(required=False, help_text="The game that takes a chat or a text. A prefix, for several threads.")
    user = Text(MAX_NAME, strip=True, required=False, help_text="What {{user}} stands for. Absent: the player.")
    player = Id(required=False, help_text="The player whose claims the user's lines of a chat are.")
    mode = OneOf([BESIDE, REPLACE], required=False, help_text="If it resembles an earlier import. Absent: by evidence.")


@dataclass(frozen=True)
class Options:
    npc: str | None = None
    game: str | None = None
    user: str | None = None
    dry_run: bool = False
    # Never decides the format. It helps to tell a new version of a lorebook from another lorebook.
    file_name: str = ""
    player: str | None = None
    mode: str | None = None
