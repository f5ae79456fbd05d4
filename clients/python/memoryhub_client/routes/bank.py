from typing import cast

from memoryhub_client.bank_entry import GameMemory
from memoryhub_client.errors import InvalidParams
from memoryhub_client.replies import Bled, Stored
from memoryhub_client.routes.base import Routes


class BankRoutes(Routes):
    def store_basic(
        self,
        game: str,
        label: str,
        content: str,
        *,
        importance: float = 0.7,
        category: str = "general",
        turn: int = 0,
        timeline: int | None = None,
    ) -> Stored:
        """A long-lived fact that every NPC and player knows."""
        body = {"label": label, "content": content, "importance": importance, "category": category, "turn": turn}
        return cast(Stored, self._write("POST", ("games", game, "basic"), body, timeline=timeline))

    def store_channel(
        self, game: str, label: str, content: str, *, turn: int = 0, timeline: int | None = None
    ) -> Stored:
        """Recent context, which moves to the basic tier once it has come up often enough."""
        body = {"label": label, "content": content, "turn": turn}
        return cast(Stored, self._write("POST", ("games", game, "channel"), body, timeline=timeline))

    def get_basic(self, game: str) -> list[GameMemory]:
        """By importance."""
        tier = self._get(("games", game, "basic"))
        return [GameMemory.from_dict(memory) for memory in tier["memories"]]

    def get_channel(self, game: str) -> list[GameMemory]:
        """Oldest first."""
        tier = self._get(("games", game, "channel"))
        return [GameMemory.from_dict(memory) for memory in tier["memories"]]

    def get_summary(self, game: str) -> str:
        """Both tiers, as a block for a prompt."""
        return str(self._get(("games", game, "summary"))["text"])

    def clear_bank(self, game: str, *, timeline: int | None = None) -> None:
        self._write("DELETE", ("games", game, "bank"), timeline=timeline)

    def delete_basic(self, game: str, label: str, *, everywhere: bool = False, timeline: int | None = None) -> None:
        self._write("DELETE", ("games", game, "basic"), label=label, everywhere=everywhere, timeline=timeline)

    def delete_channel(self, game: str, label: str, *, everywhere: bool = False, timeline: int | None = None) -> None:
        self._write("DELETE", ("games", game, "channel"), label=label, everywhere=everywhere, timeline=timeline)

    def preview_bleed(self, game: str, *, max_bleed: int = 7, target: str | None = None) -> Bled:
        """With `target`, it also tells what would be `evicted` there, and what `left_out`."""
        into = {"target": target, "preview": True} if target else {}
        return cast(Bled, self._ask(("games", game, "bleed"), {"max_bleed": max_bleed, **into}))

    def bleed(self, game: str, target: str, *, max_bleed: int = 7, timeline: int | None = None) -> str:
        """Sends echoes of the basic tier, villains first, into `target`. Returns the job's id."""
        if not target:
            raise InvalidParams("A bleed needs a target. `preview_bleed` does without.")
        body = {"target": target, "max_bleed": max_bleed}
        return str(self._write("POST", ("games", game, "bleed"), body, timeline=timeline)["job"])
