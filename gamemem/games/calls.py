"""What the routes under a game share."""

from rest_framework import serializers

from gamemem.games.revisions import GameRef
from gamemem.models.games import WORLD_SCOPE
from memoryhub.core.api.endpoints import Call
from memoryhub.core.api.validation import Strict


class WriteQuery(Strict):
    timeline = serializers.IntegerField(
        min_value=0, required=False, help_text="Refuse the write with 412 unless the game is still on this timeline."
    )


class EverywhereQuery(WriteQuery):
    everywhere = serializers.BooleanField(default=False, help_text="In every save of the game too.")


def game_of(call: Call) -> GameRef:
    return GameRef(call.world, call.ids["game"], call.query.get("timeline"))


def scope_of(call: Call) -> GameRef:
    """For a route that exists under a world and under a game."""
    return game_of(call) if "game" in call.ids else GameRef(call.world, WORLD_SCOPE)
