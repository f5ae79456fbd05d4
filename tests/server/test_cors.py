import pytest
from django.core.exceptions import ImproperlyConfigured

from memoryhub import environment

pytestmark = pytest.mark.only_on("sqlite")  # slow, and the database is not its subject

FRONT_END = "http://localhost:8000"


def preflight(server, path, origin=FRONT_END):
    asking = {"Access-Control-Request-Method": "PATCH", "Access-Control-Request-Headers": "authorization"}
    return server.http.options(path, headers={"Origin": origin, **asking})


def test_by_default_no_origin_may_call(server):
    assert "access-control-allow-origin" not in preflight(server, "/api/v1/worlds/w/games").headers


def test_listed_origins_may_call_the_api_and_never_the_dashboard(own_server):
    server = own_server.start(until="/health", MEMORYHUB_CORS_ORIGINS="HTTP://LocalHost:8000/, https://play.test:443")
    for origin in (FRONT_END, "https://play.test"):
        allowed = preflight(server, "/api/v1/worlds/w/games", origin).headers
        assert allowed["access-control-allow-origin"] == origin
        assert "authorization" in allowed["access-control-allow-headers"]
        assert "PATCH" in allowed["access-control-allow-methods"]
        assert "access-control-allow-credentials" not in allowed

    refusal = server.http.get("/api/v1/worlds/w/games", headers={"Origin": FRONT_END})
    assert (refusal.status_code, refusal.headers["access-control-allow-origin"]) == (401, FRONT_END)
    for reply in (
        preflight(server, "/api/v1/worlds/w/games", "http://localhost:8001"),
        preflight(server, "/admin/login/"),
        server.http.get("/admin/login/", headers={"Origin": FRONT_END}),
    ):
        assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize("value", ["*", "localhost:8000", "http://localhost:8000/chat", "null", "http://a:99999"])
def test_what_is_no_origin_stops_the_start(value, monkeypatch):
    monkeypatch.setenv("MEMORYHUB_CORS_ORIGINS", value)
    with pytest.raises(ImproperlyConfigured, match="MEMORYHUB_CORS_ORIGINS takes a scheme"):
        environment.origins("MEMORYHUB_CORS_ORIGINS")
