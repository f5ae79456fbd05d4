from typing import Any, TypedDict

from rest_framework.views import APIView

from gamemem.games.calls import WriteQuery, game_of
from gamemem.games.services import delete_game
from gamemem.journal.embedding import count_pending
from gamemem.models import Game
from memoryhub.core.api.endpoints import Call, endpoint
from memoryhub.core.api.pages import PageQuery, page, page_of

SCHEMA_TAG = "games"


class GameReply(TypedDict):
    id: str
    revision: int
    timeline: int
    memories: int


class GameDetail(GameReply):
    pending: int


def present(game: Game) -> GameReply:
    return GameReply(id=game.name, revision=game.revision, timeline=game.timeline, memories=game.memory_count)


class GamesView(APIView):
    @endpoint("List the world's games", query=PageQuery, replies={200: page_of(GameReply)})
    def get(self, call: Call) -> dict[str, Any]:
        return page(call, Game.objects.filter(world=call.world), present)


class GameView(APIView):
    @endpoint("Read a game's revision and counts", replies={200: GameDetail})
    def get(self, call: Call) -> GameDetail:
        game = game_of(call).get()
        return {**present(game), "pending": count_pending(game)}

    @endpoint("Remove a game with its saves", query=WriteQuery, replies={204: None}, did="deleted a game")
    def delete(self, call: Call) -> None:
        delete_game(game_of(call))
