"""What the routes under a game share."""

from rest_framework import serializers

from gamemem.games.revisions import GameRef
from memoryhub.core.api.endpoints import Call
from memoryhub.core.api.validation import Strict


class WriteQuery(Strict):
    timeline = serializers.IntegerField(
        min_value=0, required=False, help_text="Refuse the write with 412 unless the game is still on this timeline."
    )


def game_of(call: Call) -> GameRef:
    return GameRef(call.world, call.ids["game"], call.query.get("timeline"))
