from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from memoryhub.core.commands import HubCommand
from memoryhub.integrations.sillytavern.installing import install

NEXT_STEPS = """\
1. Start the server with SillyTavern's address, as your browser shows it:
     MEMORYHUB_CORS_ORIGINS=http://127.0.0.1:8000,http://localhost:8000 memoryhub serve
2. Make a key: memoryhub key create --world tavern
3. Reload SillyTavern, and paste the key under Extensions > MemoryHub."""


class Command(HubCommand):
    help = "Installs the extension that gives SillyTavern's characters a memory."

    def add_arguments(self, parser: CommandParser) -> None:
        installing = parser.add_subparsers(dest="action", required=True).add_parser("install", help="Or update it.")
        installing.add_argument("folder", type=Path, help="SillyTavern's folder, its data folder, or a user's in that.")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        self.stdout.write(f"Installed in {install(folder.expanduser())}\n{NEXT_STEPS}")
