import pytest

from tests.support.api import Api
from tests.support.server import free_port


def test_keys_are_made_before_the_first_start_and_listed_without_tokens(own_server):
    made = own_server.command("key", "create", "--world", "north", "--world", "south", "--read-only")
    [token] = made.stdout.splitlines()
    listed = own_server.command("key", "list").stdout
    assert listed.split()[2:] == ["read-only", "north,south"]
    assert token not in listed
    assert own_server.command("key", "revoke", listed.split()[0]).returncode == 0
    assert "revoked" in own_server.command("key", "list").stdout


def test_a_key_revoked_beside_a_running_server_stops_at_once(server, live):
    live.get("games")
    server.command("key", "revoke", live.token)
    Api(server.http, live.world, live.token).refusal(401, "GET", "games")


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["key", "create", "--world", ".."], {}, "not only dots"),
        (["key", "revoke", "nothing"], {}, "No key has that id"),
        (["serve", "--port", "99999"], {}, "1 to 65535"),
        (["sevre"], {}, "no command 'sevre'"),
        (["key", "list"], {"MEMORYHUB_RATE_LIMIT": "fast"}, "600/minute"),
        (["key", "list"], {"MEMORYHUB_DATABASE_URL": "mysql://db"}, "postgres://"),
    ],
)
def test_invalid_input_exits_2_with_its_cause(server, arguments, env, cause):
    result = server.command(*arguments, **env)
    assert (result.returncode, result.stdout, cause in result.stderr) == (2, "", True), result.stderr
    assert "Traceback" not in result.stderr


def test_a_database_that_is_down_exits_1(server):
    result = server.command("key", "list", MEMORYHUB_DATABASE_URL=f"postgres://me@127.0.0.1:{free_port()}/hub")
    assert (result.returncode, result.stderr[:26]) == (1, "Error: The database failed")


def test_reindex_beside_a_running_server_gives_the_same_recall(own_server):
    api = own_server.start().api()
    api.write("quest", *(f"The baker sold {count} loaves." for count in range(300)), "A wolf killed two lambs.")
    api.wait_until_embedded("quest")
    before = api.recall("quest", "Which predator attacks sheep?")
    assert "301" in own_server.command("reindex").stdout
    assert api.recall("quest", "Which predator attacks sheep?") == before


@pytest.mark.only_on("sqlite")
def test_a_server_on_sqlite_loads_no_driver_for_postgresql(own_server):
    program = "import sys, memoryhub.wsgi; print(*[name for name, module in sys.modules.items() if module])"
    loaded = own_server.command("shell", "--no-imports", "-c", program).stdout.split()
    assert "memoryhub.urls" in loaded
    assert not {"psycopg", "requests", "httpx._main"} & set(loaded)
