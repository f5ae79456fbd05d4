import time
from os import PathLike
from pathlib import Path
from typing import cast

from memoryhub.client.connection import TEXT, Effect
from memoryhub.client.errors import JobFailed, JobUnfinished
from memoryhub.client.replies import Job, Json
from memoryhub.client.routes.base import Routes

FIRST_POLL_SECONDS = 0.02
LONGEST_POLL_SECONDS = 1


class OperationRoutes(Routes):
    def health(self) -> Json:
        return cast(Json, self._connection.send(Effect.READ, "GET", "/health"))

    def ready(self) -> Json:
        """Raises `StorageUnavailable`, whose `fields` name the parts that do not answer."""
        return cast(Json, self._connection.send(Effect.READ, "GET", "/ready"))

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return str(self._connection.send(Effect.READ, "GET", "/metrics", headers={"Accept": TEXT}))

    def get_job(self, job: str) -> Job:
        return cast(Job, self._get(("jobs", job)))

    def wait_for_job(self, job: str, *, timeout: float = 60) -> Json:
        """The job's result. Raises `JobFailed`, or `JobUnfinished` after `timeout` seconds."""
        deadline, pause = time.monotonic() + timeout, FIRST_POLL_SECONDS
        while (state := self.get_job(job))["status"] in ("queued", "running"):
            if (left := deadline - time.monotonic()) <= 0:
                raise JobUnfinished(f"The job {job} is still {state['status']} after {timeout:g} s. It goes on.")
            time.sleep(min(pause, left))
            pause = min(pause * 1.5, LONGEST_POLL_SECONDS)
        if state["status"] == "failed":
            error = state["error"] or {}
            raise JobFailed(error.get("message", ""), code=error.get("code", ""), fields=error.get("fields"))
        return state["result"] or {}

    def import_file(
        self,
        path: str | PathLike[str],
        *,
        npc: str | None = None,
        game: str | None = None,
        user: str | None = None,
        dry_run: bool = False,
    ) -> str:
        """Uploads a character card, lorebook, chat or export. Returns the id of the job, whose result is the report."""
        form = {"npc": npc, "game": game, "user": user, "dry_run": dry_run}
        with Path(path).open("rb") as file:
            return str(self._connection.send(Effect.WRITE, "POST", self._url(("imports",)), form, file=file)["job"])

    def export_player(self, player: str) -> Json:
        """All that names the player, earlier versions too."""
        return cast(Json, self._get(("players", player, "export")))

    def erase_player(self, player: str) -> str:
        """From every game, save and history. Returns the job's id."""
        return str(self._write("DELETE", ("players", player))["job"])
