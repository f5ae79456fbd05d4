from typing import Any

from rest_framework import serializers

from memoryhub.core.api.fields import Id, Items, OneOf, Text
from memoryhub.core.api.validation import Strict
from memoryhub.core.limits import MAX_NAME
from npc.models import Confirmation

MAX_PERSONA = 700
PROPOSED = "proposed"


class PublicRecord(Strict):
    persona = Text(MAX_PERSONA, strip=True)
    lore = Items(Text(250, strip=True), max_length=6, default=list)
    confirmation = OneOf(Confirmation.values)
    name = Text(MAX_NAME, strip=True, allow_blank=True, default="")


class ConfirmedSnapshot(Strict):
    event_id = Id()
    confirmation = OneOf(Confirmation.values)
    relationship = Text(240, strip=True, allow_blank=True, default="")
    observations = Items(Text(200, strip=True), max_length=4, default=list, help_text="Asserted by game code.")
    player_claims = Items(Text(200, strip=True), max_length=4, default=list, help_text="Said by the player.")
    handoff = Text(300, strip=True, allow_blank=True, default="", help_text="A suggestion for the next meeting.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        parts = ("relationship", "observations", "player_claims", "handoff")
        if not any(attrs[part] for part in parts):
            raise serializers.ValidationError(f"Give at least one of {', '.join(parts)}.")
        return attrs


class SnapshotRequest(ConfirmedSnapshot):
    confirmation = OneOf([*Confirmation.values, PROPOSED])


class ContextQuery(Strict):
    player = Id(required=False, help_text="Absent: the public record alone.")
