import os
from importlib.util import find_spec
from typing import Any

from django.core.management import CommandParser
from memoryhub_client import Client, MemoryHubError

from memoryhub.core import ids
from memoryhub.core.commands import HubCommand
from memoryhub.core.errors import InvalidParams

DEFAULT_URL = "http://127.0.0.1:8422"


class Command(HubCommand):
    help = "Serves memory tools over MCP, for the server at MEMORYHUB_URL, with the key in GAME_MEMORY_TOKEN."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--world", required=True, help="One of the key's worlds.")

    def handle(self, *args: Any, world: str, **options: Any) -> None:
        if find_spec("mcp") is None:
            raise InvalidParams("This needs the extra `mcp`. In a checkout: pip install -e '.[mcp]'")
        from memoryhub.integrations.mcp_tools import server_for

        token = os.environ.get("GAME_MEMORY_TOKEN", "")
        if not token.strip():
            raise InvalidParams(f"Set GAME_MEMORY_TOKEN to a key. `memoryhub key create --world {world}` prints one.")
        try:
            hub = Client(os.environ.get("MEMORYHUB_URL") or DEFAULT_URL, token, ids.WORLD.check("world", world))
        except MemoryHubError as error:
            raise InvalidParams(error.message) from None
        with hub:
            server_for(hub).run("stdio")
