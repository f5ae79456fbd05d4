from rest_framework.views import APIView

from gamemem.games.calls import game_of
from memoryhub.core.api.endpoints import Call, endpoint
from npc.context.serializers import ContextRequest
from npc.context.services import ContextReply, build_context


class ContextView(APIView):
    @endpoint("Get the block for an NPC's prompt", body=ContextRequest, replies={200: ContextReply}, reads=True)
    def post(self, call: Call) -> ContextReply:
        return build_context(game_of(call), call.body)
