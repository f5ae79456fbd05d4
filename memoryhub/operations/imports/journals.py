"""Brings the memories that came from a chat, a text or a thread up to date with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, Self

from gamemem.journal.services import first_version
from gamemem.models import Game, Memory, MemoryPresence
from memoryhub.operations.imports.matching import Matching, shared
from memoryhub.operations.imports.readers.contents import Message, Thread, digest
from memoryhub.operations.imports.reports import KEPT_EDIT, Report
from memoryhub.operations.imports.staging import IMPORTED, Draft, Stage

# The `first_sent` of a memory that an import retracted: should its message come back, it is a new memory.
RELEASED = "released"
# In a stamp, for the turn of a message that has left the file while staff's work on it stays.
GONE = "-" * 7

_KEY = re.compile(rf"({re.escape(IMPORTED)}[0-9a-f]{{10}}\.)([0-9]+)")
_UNDATED = digest(None, 7)


class Stamp(NamedTuple):
    """A digest of each field as the file last had it. Joined, they are an imported memory's `first_sent`."""

    text: str
    speaker: str
    occurred_at: str
    turn: str

    @classmethod
    def of(cls, said: Message | Memory) -> Self:
        return cls(digest(said.text, 12), digest(said.speaker, 6), digest(said.occurred_at, 7), digest(said.turn, 7))

    @classmethod
    def on(cls, memory: Memory) -> Self:
        joined = memory.first_sent
        return cls(joined[:12], joined[12:18], joined[18:25], joined[25:])


def own_prefix(thread: Thread) -> str:
    return f"{IMPORTED}{digest(thread.identity or thread.messages, 10)}."


def holds(game: Game | None, thread: Thread) -> bool:
    return bool(MemoryPresence.objects.now(game).filter(key__startswith=own_prefix(thread)).exists())


def stage_thread(stage: Stage, game: str, thread: Thread, report: Report) -> None:
    journal = stage.journal(game)
    stamps = [Stamp.of(message) for message in thread.messages]
    earlier = _earlier_imports(journal.as_read)
    prefix = own_prefix(thread)
    if prefix not in earlier:
        prefix = _most_alike(earlier, stamps) or prefix
    stage.add(journal, _drafts(stage.world.pk, prefix, earlier[prefix], thread, stamps, report))
    if thread.messages:
        report.game_ids.append(game)


def _earlier_imports(game: Game | None) -> dict[str, list[MemoryPresence]]:
    """By the prefix of their ids, which is one for each file."""
    earlier = defaultdict(list)
    if game:
        imported = MemoryPresence.objects.at(game, game.revision).filter(key__startswith=IMPORTED)
        for presence in imported.select_related("version").order_by("position").iterator():
            if key := _KEY.fullmatch(presence.key):
                earlier[key[1]].append(presence)
    return earlier


def _most_alike(earlier: dict[str, list[MemoryPresence]], new: list[Stamp]) -> str | None:
    """It is the same file if a third of its texts are still there, or one message with its speaker and time."""
    dated = {stamp[:3] for stamp in new if stamp.occurred_at != _UNDATED}
    alike = {}
    for prefix, presences in earlier.items():
        old = [Stamp.on(presence.version) for presence in presences if presence.version.first_sent != RELEASED]
        texts = shared((stamp.text for stamp in old), (stamp.text for stamp in new))
        if texts and (3 * texts >= len(old) or any(stamp[:3] in dated for stamp in old)):
            alike[prefix] = texts
    return max(alike, key=alike.__getitem__, default=None)


def _match(old: list[Stamp], new: list[Stamp]) -> Matching:
    matching = Matching()
    said_before, said_now = [stamp[:3] for stamp in old], [stamp[:3] for stamp in new]
    matching.unique(said_before, said_now)
    matching.in_place(said_before, said_now)
    matching.in_place([stamp.text for stamp in old], [stamp.text for stamp in new])
    # Editing a message leaves its speaker and its time.
    matching.in_place([None if stamp.turn == GONE else stamp[1:3] for stamp in old], [stamp[1:3] for stamp in new])
    return matching


def _drafts(
    world_id: int, prefix: str, earlier: list[MemoryPresence], thread: Thread, stamps: list[Stamp], report: Report
) -> Iterator[Draft]:
    number = max((int(presence.key.removeprefix(prefix)) for presence in earlier), default=0)
    old = [presence for presence in earlier if presence.version.first_sent != RELEASED]
    matching = _match([Stamp.on(presence.version) for presence in old], stamps)
    for index in matching.vanished(len(old)):
        if version := _without_its_message(old[index], report):
            yield Draft(old[index].key, version, old[index].position, old[index])
    # The file's messages take the places that they had between them, in the file's order, and then new ones.
    places = iter(sorted(old[index].position for index in matching.old_of.values()))
    for index, (message, stamp) in enumerate(zip(thread.messages, stamps, strict=True)):
        position = next(places, None)
        if index in matching.old_of:
            presence = old[matching.old_of[index]]
            version = _brought_up_to_date(presence, message, stamp, report)
            if version is not presence.version or position != presence.position:
                yield Draft(presence.key, version, position, presence)
        else:
            number += 1
            report.memories += 1
            version = first_version(world_id, {**message._asdict(), "kind": thread.kind})
            version.first_sent = "".join(stamp)
            yield Draft(f"{prefix}{number}", version, position)


def _brought_up_to_date(presence: MemoryPresence, message: Message, theirs: Stamp, report: Report) -> Memory:
    """Takes each field that the file changed and staff did not."""
    memory = presence.version
    base = Stamp.on(memory)
    if base == theirs:
        return memory
    ours = Stamp.of(memory)
    changes = {
        name: value
        for name, value, was, here, now in zip(Message._fields, message, base, ours, theirs, strict=True)
        if was in (here, GONE) and here != now and not memory.retracted
    }
    if theirs.text not in (base.text, ours.text) and "text" not in changes:
        report.skip(presence.key, KEPT_EDIT)
    # A message that only moved up or down is not worth counting.
    report.updated += bool(changes.keys() - {"turn"})
    text_hash = first_version(memory.world_id, {**memory.content(), **changes}).text_hash
    return memory.successor(**changes, text_hash=text_hash, first_sent="".join(theirs))


def _without_its_message(presence: MemoryPresence, report: Report) -> Memory | None:
    memory = presence.version
    base = Stamp.on(memory)
    if base.turn == GONE:
        return None
    if not memory.retracted:
        if Stamp.of(memory).text == base.text:
            report.retracted += 1
            return memory.successor(retracted=True, first_sent=RELEASED)
        report.skip(presence.key, "It has left the file, and stays because it was edited here.")
    return memory.successor(first_sent="".join(base._replace(turn=GONE)))
