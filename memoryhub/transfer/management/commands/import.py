import io
import json
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from memoryhub.core.commands import HubCommand, migrate
from memoryhub.core.errors import InvalidParams
from memoryhub.core.progress import progress_bar
from memoryhub.transfer.foreign.redis_banks import SCHEMES
from memoryhub.transfer.options import BESIDE, REPLACE, Options
from memoryhub.transfer.readers.decoding import MAX_FILE_BYTES
from memoryhub.transfer.services import import_file, import_redis


class Command(HubCommand):
    help = "Imports a card, lorebook, chat, text, Perchance or LifeStack file, an export, or GameGirl's Redis."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="FILE", help="recognised by its content; or redis://HOST:PORT/DB")
        parser.add_argument("--world", required=True, help="made if it is missing")
        parser.add_argument("--npc", help="the NPC that a card replaces, or that alone knows a lorebook or chat")
        parser.add_argument("--game", help="the game that takes a chat or a text; a prefix, for several threads")
        parser.add_argument("--user", metavar="NAME", help='what {{user}} stands for (default: "the player")')
        parser.add_argument("--player", metavar="ID", help="the player whose claims the user's lines of a chat are")
        modes = parser.add_mutually_exclusive_group()
        for mode, meaning in ((BESIDE, "changes no earlier import"), (REPLACE, "is a new version of an earlier one")):
            modes.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=f"the file {meaning}")
        parser.add_argument("--dry-run", action="store_true", help="print the report, and write nothing")

    def handle(self, *args: Any, source: str, world: str, **given: Any) -> None:
        options = partial(
            Options, **{name: given[name] for name in ("npc", "game", "user", "dry_run", "player", "mode")}
        )
        if source.startswith(SCHEMES):
            migrate()
            report = import_redis(world, source, options())
        else:
            with _opened(Path(source)) as file:
                migrate()
                progress = partial(progress_bar, "Importing")
                report = import_file(world, file, options(file_name=Path(source).name), progress)
        self.stdout.write(json.dumps(report, indent=2))


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InvalidParams(f"The file {str(path)!r} cannot be read: {error.strerror}.") from None
    with file:
        # A pipe can be read only once.
        yield file if path.is_file() else io.BytesIO(file.read(MAX_FILE_BYTES + 1))
