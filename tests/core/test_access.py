import time

import pytest
from django.core.cache import cache

from memoryhub.core import keys
from memoryhub.core.models import ApiKey
from tests.support.api import Api, recalled


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer short", "Basic " + "a" * 40, "Bearer " + "a" * 40])
def test_a_missing_malformed_or_unknown_token_is_401(api, header):
    reply = api.send("GET", "games", headers={"Authorization": header})
    assert (reply.status_code, reply.json()["error"]["code"]) == (401, "unauthorized")
    assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_every_route_of_a_world_refuses_strangers_and_outsiders(api, outsider):
    paths = api.get("/api/schema")["paths"]
    routes = [(method, path) for path in paths if "{world}" in path for method in paths[path]]
    assert len(routes) >= 10
    for method, template in routes:
        path = template.replace("{world}", "harbour").replace("{", "").replace("}", "")
        assert api.http.request(method, path).status_code == 401, (method, path)
        assert outsider.refusal(403, method, path)["code"] == "forbidden"


def test_a_world_that_does_not_exist_looks_like_one_that_is_anothers(api):
    assert api.refusal(403, "GET", "/api/v1/worlds/nowhere/games")["code"] == "forbidden"


def test_two_worlds_keep_games_of_one_name_apart(api, outsider):
    api.write("quest", "The ferry sank.")
    outsider.write("quest", "The mill burned.")
    assert recalled(api.recall("quest", "ferry", npc="*", player="*")) == ["The ferry sank."]
    assert recalled(outsider.recall("quest", "ferry", npc="*", player="*")) == ["The mill burned."]


def test_a_read_only_key_recalls_but_does_not_write(api, new_api):
    [memory] = api.write("quest", "The ferry sank.")
    reader = new_api("harbour", read_only=True)
    assert recalled(reader.recall("quest", "ferry")) == ["The ferry sank."]
    reader.refusal(403, "POST", "games/quest/memories", {"memories": [{"text": "No."}]})
    reader.refusal(403, "PATCH", f"games/quest/memories/{memory}", {"text": "No."})
    reader.refusal(403, "DELETE", "games/quest")
    assert api.journal("quest") == ["The ferry sank."]


def test_one_key_can_hold_several_worlds(http):
    token = keys.create_key(worlds=["north", "south"])
    assert Api(http, "north", token).listed("games") == Api(http, "south", token).listed("games") == []


def test_a_revoked_key_stops_at_once(api):
    api.get("games")
    keys.revoke_key(api.token)
    api.refusal(401, "GET", "games")


def test_the_token_itself_is_not_stored(api):
    assert api.token[3:] not in str(list(ApiKey.objects.values()))


def test_the_rate_limit_is_per_key_and_says_when_to_retry(api, outsider, settings):
    settings.RATE_LIMIT = (3, int(time.time()) + 1000)  # one window, so that the test cannot straddle two
    replies = [api.send("GET", "games") for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert replies[-1].json()["error"]["code"] == "rate_limited"
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 1000
    assert outsider.send("GET", "games").status_code == 200
    cache.delete_many([f"rate:{key.public_id}:0" for key in ApiKey.objects.all()])
