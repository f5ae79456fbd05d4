from typing import TypedDict, cast

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from memoryhub.core.api.schema import describe_replies
from memoryhub.core.models import ApiKey

SCHEMA_TAG = "operations"


class KeyReply(TypedDict):
    worlds: list[str]
    read_only: bool


class KeyView(APIView):
    @extend_schema(summary="What the caller's key opens", responses=describe_replies({200: KeyReply}))
    def get(self, request: Request) -> Response:
        key = cast(ApiKey, request.auth)
        return Response(KeyReply(worlds=sorted(key.worlds.values_list("name", flat=True)), read_only=key.read_only))
