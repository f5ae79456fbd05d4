from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from gamemem.games.declaring import GameRecordKind, says_the_same
from gamemem.games.following import FollowedGame
from gamemem.games.revisions import Change
from gamemem.models import Game, Presence, Version
from memoryhub.core.models import World
from memoryhub.core.records.lines import Fields, Line
from memoryhub.core.records.loading import Loading
from memoryhub.core.records.merge import merge_by_time
from memoryhub.core.strict_json import are_equal


class KeyedKind(GameRecordKind):
    """A kind whose versions say when they were written, so that of two under one key the later stands."""

    models: tuple[type[Version], Any]  # the versions, and their presences
    names_players = False
    exported: tuple[str, ...]

    def key_of(self, fields: Fields) -> str:
        key: str = fields["id"]
        return key

    def content_of(self, fields: Fields) -> Fields:
        """The fields of a line's version."""
        return {name: fields.get(name) for name in self.exported}

    def export_game(self, world: World, game: Game) -> Iterator[Line]:
        [line_type], presences = self.lines, self.models[1]
        present = presences.objects.at(game, game.revision).order_by("position")
        for key, *values in present.values_list("key", *(f"version__{name}" for name in self.exported)).iterator():
            fields = dict(zip(self.exported, values, strict=True))
            yield Line(line_type, {"id": key, **fields} if "id" in self.identity else fields)

    def follow_restore(self, loading: Loading, change: Change, lines: Sequence[Fields], followed: FollowedGame) -> None:
        written = {self.key_of(fields): fields["written_at"] for fields in lines}
        undone = [
            presence
            for presence in self._present(change).values()
            if followed.goes_back(presence) and written.get(presence.key) != presence.version.written_at
        ]
        change.remove(undone)
        loading.report.retracted += len(undone)

    def load_game(self, loading: Loading, change: Change, lines: Sequence[Fields]) -> None:
        versions, presences = self.models
        present, added = self._present(change), {}
        for fields in lines:
            key, content = self.key_of(fields), self.content_of(fields)
            if key not in present:
                added[key] = versions(world_id=loading.world.pk, **content)
                continue
            ours = present[key].version
            same = all(are_equal(getattr(ours, name), content[name]) for name in content if name != "written_at")
            outcome = merge_by_time(same=same, ours=ours.written_at, theirs=fields["written_at"])
            if loading.report.takes(f"{self.name}: {key}", outcome):
                change.replace(present[key], ours.successor(**content))
                loading.report.updated += 1
        change.append(presences, added)
        loading.report.added[self.name] += len(added)

    def load_save(self, loading: Loading, change: Change, lines: Sequence[Fields]) -> None:
        """What the game and the file begin with alike stays: a game is mostly loaded from its own past."""
        pairs = zip(self.export_save(loading.world, change.game), lines, strict=False)
        kept = len(list(takewhile(lambda pair: says_the_same(*pair), pairs)))
        present = self.models[1].objects.now(change.game)
        for first_to_go in present.order_by("position").values_list("position", flat=True)[kept : kept + 1]:
            change.remove_all(present.filter(position__gte=first_to_go))
        self.load_game(loading, change, lines[kept:])

    def _present(self, change: Change) -> dict[str, Presence]:
        present = self.models[1].objects.now(change.game).select_related("version")
        return {presence.key: presence for presence in present}
