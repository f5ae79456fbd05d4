from typing import Any

from rest_framework.response import Response
from rest_framework.views import APIView

from memoryhub.core import activity
from memoryhub.core.api.endpoints import Call, endpoint
from memoryhub.core.jobs.views import JobStarted, started
from memoryhub.core.transactions import write_transaction
from memoryhub.privacy.erasure import request_erasure
from memoryhub.privacy.export import export_player, player_export_type


class PlayerExportView(APIView):
    @endpoint("Read all that names a player, earlier versions too", replies={200: player_export_type()})
    def get(self, call: Call) -> dict[str, Any]:
        return export_player(call.world, call.ids["player"])


class PlayerView(APIView):
    @endpoint("Erase a player from every game, save and history", replies={202: JobStarted})
    def delete(self, call: Call) -> Response:
        with write_transaction():
            activity.announce(call.key, call.world, "erased a player", {})
            return started(request_erasure(call.world, call.ids["player"]))
