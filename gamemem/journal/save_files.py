"""A journal in a save file: its lines of an export, each with its vectors."""

from collections.abc import Iterator, Sequence

from gamemem.games.declaring import says_the_same
from gamemem.games.revisions import Arrival, Change
from gamemem.journal.embedding import JOURNAL
from gamemem.journal.export_lines import journal_lines
from gamemem.journal.importing import version_of_line
from gamemem.models import Game, MemoryPresence
from gamemem.models.rosters import Rosters
from memoryhub.core.batches import batched
from memoryhub.core.records.lines import VECTORS, Fields, Line
from memoryhub.search import current_model
from memoryhub.search.vectors import VectorSet, private_hash

PlacedLine = tuple[Fields, int | None]  # with its position, or None to put it after all that the game holds


def saved_lines(game: Game) -> Iterator[Line]:
    for line in journal_lines(game, _vector_set(game)):
        given = {name: value for name, value in line.fields.items() if value is not None and value is not False}
        yield Line(line.type, given)


def replace_journal(change: Change, lines: Sequence[Fields]) -> None:
    """Writes only the difference: a game is mostly loaded from its own past, and history keeps what was replaced."""
    present = MemoryPresence.objects.now(change.game)
    places = list(present.order_by("position").values_list("id", "position"))
    departures: list[int] = []
    arriving: list[PlacedLine] = []
    in_common = 0
    for (presence_id, position), ours, theirs in zip(places, saved_lines(change.game), lines, strict=False):
        if ours.fields["id"] != theirs["id"]:
            break
        in_common += 1
        if not says_the_same(ours, theirs):
            departures.append(presence_id)
            arriving.append((theirs, position))
    arriving += [(fields, None) for fields in lines[in_common:]]
    if places[in_common:]:
        change.remove_all(present.filter(position__gte=places[in_common][1]))
    change.remove([MemoryPresence(id=presence_id) for presence_id in departures])
    change.admit_stored(MemoryPresence, [each for batch in batched(arriving, 2000) for each in _store(change, batch)])


def _store(change: Change, placed: Sequence[PlacedLine]) -> list[Arrival]:
    world_id = change.game.world_id
    rosters = Rosters(world_id)
    version_ids = _retracted_here(change.game, [fields for fields, _ in placed if "text" not in fields])
    new, vectors = {}, {}
    for fields, _ in placed:
        if fields["id"] not in version_ids:
            version = new[fields["id"]] = version_of_line(world_id, fields, rosters)
            if packed := fields.get(VECTORS):
                version.text_hash = private_hash(version.text_hash, packed)
                vectors[version.text_hash] = packed
    rosters.store()
    _vector_set(change.game).store_packed(vectors)
    change.store(list(new.values()))
    version_ids |= {key: version.id for key, version in new.items()}
    return [Arrival(fields["id"], version_ids[fields["id"]], position) for fields, position in placed]


def _retracted_here(game: Game, lines: Sequence[Fields]) -> dict[str, int]:
    """A file has no words for these. This game's past may have, and staff may have brought one back since."""
    if not lines:
        return {}
    wanted = {(fields["id"], fields["first_sent"], fields["written_at"]) for fields in lines}
    past = MemoryPresence.objects.filter(game=game, version__retracted=True)
    rows = past.values_list("version", "key", "version__first_sent", "version__written_at")
    return {row[1]: row[0] for row in rows if row[1:] in wanted}


def _vector_set(game: Game) -> VectorSet:
    return VectorSet(game.world_id, JOURNAL.name, current_model.identity())
