from typing import Any, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from memoryhub.core.api.schema import describe_replies
from memoryhub.core.errors import StorageUnavailable
from memoryhub.operations import readiness


class Status(TypedDict):
    ok: bool
    status: str


class OpenView(APIView):
    authentication_classes: Any = []
    permission_classes: Any = []


class HealthView(OpenView):
    @extend_schema(summary="Whether the web server answers", responses=describe_replies({200: Status}))
    def get(self, request: Request) -> Response:
        return Response(Status(ok=True, status="ok"))


class ReadyView(OpenView):
    @extend_schema(summary="Whether every part answers", responses=describe_replies({200: Status}))
    def get(self, request: Request) -> Response:
        if problems := readiness.problems():
            causes = " ".join(f"{part}: {problem}" for part, problem in problems.items())
            raise StorageUnavailable(f"Not ready. {causes}", problems)
        return Response(Status(ok=True, status="ready"))
