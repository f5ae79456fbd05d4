from typing import NamedTuple, Self

from gamemem.models import Game


class Bookmark(NamedTuple):
    """Where a game stood when a job was asked for. It travels in the job's payload, as a list."""

    name: str
    game_id: int | None
    timeline: int

    @classmethod
    def of(cls, name: str, game: Game | None) -> Self:
        return cls(name, game.pk, game.timeline) if game else cls(name, None, 0)

    def holds_for(self, game: Game | None) -> bool:
        """False once the game has been restored, deleted, or deleted and made again."""
        if game is None:
            return self.game_id is None
        return self.game_id in (None, game.pk) and self.timeline == game.timeline
