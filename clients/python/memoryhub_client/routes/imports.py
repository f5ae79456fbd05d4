from os import PathLike
from pathlib import Path
from typing import Literal

from memoryhub_client.connection import Effect
from memoryhub_client.routes.base import Routes


class ImportRoutes(Routes):
    def import_file(
        self,
        path: str | PathLike[str],
        *,
        npc: str | None = None,
        game: str | None = None,
        user: str | None = None,
        dry_run: bool = False,
        player: str | None = None,
        mode: Literal["beside", "replace"] | None = None,
    ) -> str:
        """Uploads a character card, lorebook, chat or export. Returns the id of the job, whose result is the report."""
        form = {"npc": npc, "game": game, "user": user, "dry_run": dry_run, "player": player, "mode": mode}
        with Path(path).open("rb") as file:
            started = self._connection.send(Effect.WRITE, "POST", self._url(("imports",)), form, file=file)
        return str(started["job"])
