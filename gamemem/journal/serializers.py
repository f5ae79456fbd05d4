from rest_framework import serializers

from gamemem.games.calls import WriteQuery
from gamemem.models import Memory
from memoryhub.core.api.fields import Flag, Id, Items, OneOf, Text, Time, WholeNumber
from memoryhub.core.api.validation import Patch, Strict
from memoryhub.core.limits import MAX_NAME


class MemoryContent(Strict):
    text = Text()
    kind = OneOf(Memory.Kind.values, required=False)
    speaker = Text(MAX_NAME, required=False, allow_blank=True, help_text="A display name.")
    player = Id(required=False, help_text="Only this player's recalls see it.")
    author = Id(required=False, help_text="The player whose words these are; erasure follows it.")
    witnesses = Items(Id(), required=False, help_text="The NPCs who can recall it. Absent: all. Empty: none.")
    turn = WholeNumber(required=False)
    occurred_at = Time(required=False)
    time_label = Text(MAX_NAME, required=False, allow_blank=True, help_text="The game's own words for the time.")
    pinned = Flag(required=False, help_text="Recalled ahead of the rest.")
    proposed = Flag(required=False, help_text="Not recalled until staff approve it.")


class NewMemory(MemoryContent):
    id = Id(required=False, help_text="Makes a retry safe. Generated when absent.")


class NewMemories(Strict):
    memories = Items(NewMemory(), min_length=1)


class Correction(Patch, MemoryContent):
    """`null` clears a field."""


class RetractionQuery(WriteQuery):
    everywhere = serializers.BooleanField(default=False, help_text="Retract it from every save too.")
