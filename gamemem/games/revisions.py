"""Every change to a game goes through here: it locks the game and is recorded as one new revision."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from django.db import connection
from django.db.models import F, Q, QuerySet, Value
from django.db.models.lookups import LessThanOrEqual
from django.utils import timezone

from gamemem.models import Game, MemoryPresence, Presence, Version
from memoryhub.core.batches import batched
from memoryhub.core.errors import NotFound, StaleRevision
from memoryhub.core.models import World
from memoryhub.core.prepared import PreparedQuery, Slot
from memoryhub.core.records.lines import fields_of
from memoryhub.core.removals import RemovedMeanwhile, removed_meanwhile
from memoryhub.core.row_writing import insert_all, update_changed
from memoryhub.core.strict_json import are_equal
from memoryhub.core.transactions import write_transaction
from memoryhub.core.worlds import prepare_for_new_game

Row = TypeVar("Row", bound=Presence)

_GAME_BY_NAME = PreparedQuery(lambda: Game.scopes.filter(world__id__exact=Slot("world"), name=Slot("name")))
_LOCKED_GAME_BY_NAME = PreparedQuery(
    lambda: Game.scopes.select_for_update().filter(world__id__exact=Slot("world"), name=Slot("name"))
)


@dataclass(frozen=True)
class GameRef:
    """A game that may not exist yet. With `timeline`, a change is refused once a restore has overtaken it."""

    world: World
    name: str
    timeline: int | None = None

    def find(self) -> Game | None:
        return _GAME_BY_NAME.first(world=self.world.pk, name=self.name)

    def get(self) -> Game:
        game = self.find()
        if game is None:
            raise self._not_found()
        return game

    def lock(self, *, create: bool) -> Game:
        """Holds the game's row until the transaction ends."""
        return self.begin_change(create=create).game

    def begin_change(self, *, create: bool) -> "Change":
        game = self.lock_if_there()
        if game is None and create:
            prepare_for_new_game(self.world.pk)
            game, _ = Game.scopes.select_for_update().get_or_create(world=self.world, name=self.name)
        if game is None:
            raise self._not_found()
        change = Change(game)
        change.removed.refuse_game(self.name)
        self.check_timeline(game)
        return change

    def lock_if_there(self) -> Game | None:
        return _LOCKED_GAME_BY_NAME.first(world=self.world.pk, name=self.name)

    def check_timeline(self, game: Game | None) -> None:
        current = game.timeline if game else 0
        if self.timeline not in (None, current):
            raise StaleRevision(f"The write was meant for timeline {self.timeline}, and the game is on {current}.")

    def _not_found(self) -> NotFound:
        return NotFound(f"There is no game {self.name!r}. A game exists from its first write.")


def present_at_slots(**filters: Any) -> Q:
    """For a prepared query: present in Slot("game") at Slot("revision"), which is the latest or nearly so.

    Spelt so that the indexes of what is present and of what ended lately are used, not the one of all history.
    """
    game, revision = Q(game__id__exact=Slot("game"), **filters), Slot("revision")
    begun = LessThanOrEqual(F("since") + 0, revision)
    return ((game & Q(until=None)) | (game & Q(until__gt=revision))) & Q(begun)


class Arrival(NamedTuple):
    key: str
    version_id: int
    position: int | None  # None puts it after all that the game holds


class Change:
    """The revision being written. Whatever comes or goes passes through here, so it keeps `memory_count`."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.revision = game.revision + 1

    @cached_property
    def removed(self) -> RemovedMeanwhile:
        return removed_meanwhile(self.game.world_id)

    def append(self, kind: type[Row], versions: Mapping[str, Version]) -> list[Row]:
        """Adds new things, by key, after all that the game holds."""
        first = self.game.last_position + 1
        self.game.last_position += len(versions)
        numbered = enumerate(versions.items(), first)
        presences = [kind(key=key, position=position, version=version) for position, (key, version) in numbered]
        self.admit(presences)
        return presences

    def store(self, versions: Sequence[Version]) -> None:
        """Saves new versions, which gives them their ids."""
        if versions:
            self.removed.refuse_players(player for version in versions for player in version.players())
            insert_all(versions)

    def replace(self, presence: Row, version: Version) -> Row:
        """Puts another version in a thing's place."""
        return self.replace_all([(presence, version)])[0]

    def replace_all(self, pairs: Sequence[tuple[Row, Version | None]]) -> list[Row]:
        """As `replace` for each. None only takes the thing away."""
        successors = [type(old)(key=old.key, position=old.position, version=new) for old, new in pairs if new]
        self.remove([old for old, _ in pairs])
        self.admit(successors)
        return successors

    def put(self, kind: type[Row], key: str, content: Mapping[str, Any]) -> Row:
        """Makes the thing under a key have these fields. One that has them already stays as it is."""
        presence: Row | None = kind.objects.now(self.game).filter(key=key).select_related("version").first()
        if presence is None:
            return self.append(kind, {key: version_kind(kind)(world_id=self.game.world_id, **content)})[0]
        if are_equal(fields_of(presence.version, *content), dict(content)):
            return presence
        return self.replace(presence, presence.version.successor(**content))

    def admit(self, presences: Sequence[Row]) -> None:
        """Makes presences begin with this revision, saving those of their versions that are new."""
        if not presences:
            return
        self.store([presence.version for presence in presences if presence.version_id is None])
        for presence in presences:
            presence.game, presence.since = self.game, self.revision
            if presence.version_id is None:
                presence.version = presence.version  # Now it has an id.
        insert_all(presences)
        self.game.memory_count += sum(isinstance(p, MemoryPresence) and not p.version.retracted for p in presences)
        self.game.restamp(type(presences[0]))
        self.mark_changed()

    def admit_stored(self, kind: type[Row], arrivals: Sequence[Arrival]) -> None:
        """As `admit`, without a model for each row: other writers wait for a large import, and this is far quicker."""
        rows = []
        for key, version_id, position in arrivals:
            if position is None:
                self.game.last_position += 1
                position = self.game.last_position
            rows.append((key, position, version_id, self.game.pk, self.revision))
        with connection.cursor() as cursor:
            cursor.executemany(f"{_insert_into(kind)} VALUES (%s, %s, %s, %s, %s)", rows)
        self.game.restamp(kind)
        self._recount(kind)
        self.mark_changed()

    def remove(self, presences: Sequence[Row]) -> None:
        for batch in batched(presences):
            self.remove_all(type(batch[0]).objects.filter(id__in=[presence.id for presence in batch]))

    def remove_all(self, presences: QuerySet[Any]) -> None:
        if presences.model is MemoryPresence:
            self.game.memory_count -= count_memories(presences)
        if presences.update(until=self.revision, ended_at=timezone.now()):
            self.game.restamp(presences.model)
        self.mark_changed()

    def copy(self, presences: QuerySet[Any], kind: type[Presence] | None = None) -> None:
        """Admits copies of presences, inside the database: there may be 200,000.

        With `kind`, they may be any rows that have a `key`, a `position` and a `version`.
        """
        rows = presences.annotate(target=Value(self.game.pk), begins=Value(self.revision)).order_by("position")
        select, parameters = rows.values_list("key", "position", "version", "target", "begins").query.sql_with_params()
        with connection.cursor() as cursor:
            cursor.execute(f"{_insert_into(kind or presences.model)} {select}", parameters)
            if cursor.rowcount:
                self.game.restamp(kind or presences.model)
        self._recount(kind or presences.model)
        self.mark_changed()

    def mark_changed(self) -> None:
        self.game.revision = self.revision

    def _recount(self, kind: type[Presence]) -> None:
        if kind is MemoryPresence:
            self.game.memory_count = count_memories(MemoryPresence.objects.now(self.game))


def version_kind(kind: type[Presence]) -> type[Version]:
    model: type[Version] = kind.version.field.related_model
    return model


def count_memories(presences: QuerySet[MemoryPresence]) -> int:
    """Those of them that a game's `memory_count` includes."""
    return presences.filter(until=None, version__retracted=False).count()


def _insert_into(kind: type[Presence]) -> str:
    columns = map(connection.ops.quote_name, ("key", "position", "version_id", "game_id", "since"))
    return f"INSERT INTO {kind._meta.db_table} ({', '.join(columns)})"


@contextmanager
def changing(ref: GameRef, *, create: bool = True) -> Iterator[Change]:
    """All or nothing. A block that changes nothing leaves the revision as it was."""
    with write_transaction():
        change = ref.begin_change(create=create)
        before = dict(vars(change.game))
        yield change
        if change.game.revision == change.revision:
            update_changed(change.game, before)
