from gamemem.models import LoreEntry
from memoryhub.core.api.fields import Flag, Id, Items, OneOf, Text
from memoryhub.core.api.validation import Patch, Strict
from memoryhub.core.limits import MAX_NAME


class LoreContent(Strict):
    text = Text()
    npc = Id(required=False, help_text="Only this NPC knows it.")
    keys = Items(Text(MAX_NAME, strip=True), required=False, help_text="Any of these words brings it up.")
    secondary_keys = Items(Text(MAX_NAME, strip=True), required=False, help_text="They can veto it, by `logic`.")
    logic = OneOf(LoreEntry.Logic.values, required=False)
    constant = Flag(required=False)
    enabled = Flag(required=False)


class NewLoreEntry(LoreContent):
    id = Id(required=False, help_text="Makes a retry safe. Generated when absent.")


class NewLore(Strict):
    entries = Items(NewLoreEntry(), min_length=1)


class LoreCorrection(Patch, LoreContent):
    """`null` clears a field."""
