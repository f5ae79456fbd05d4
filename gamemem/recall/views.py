from rest_framework.views import APIView

from gamemem.games.calls import game_of
from gamemem.recall.serializers import RecallRequest
from gamemem.recall.services import RecallReply, recall
from memoryhub.core.api.endpoints import Call, endpoint


class RecallView(APIView):
    @endpoint("Recall what matters to a question", body=RecallRequest, replies={200: RecallReply}, reads=True)
    def post(self, call: Call) -> RecallReply:
        return recall(game_of(call), call.body)
