"""Writing to a journal, and reading it back."""

import math
import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NoReturn

from django.conf import settings
from django.db.models import Q, QuerySet

from gamemem.games.decisions import ended_presences, rewrite_past
from gamemem.games.revisions import Change, GameRef, changing
from gamemem.games.snapshot_requests import note_rewritten
from gamemem.journal import decisions
from gamemem.journal.decisions import MEMORIES
from gamemem.journal.distil_requests import request_if_due
from gamemem.journal.embedding import Embedded, embed_if_quick, request_embedding, store_or_request
from gamemem.journal.shared import without_the_erased
from gamemem.journal.versions import WORDS_LOST, corrected_version, first_version, same_groups
from gamemem.knowledge.absence import mark_the_absent
from gamemem.knowledge.following import follow_witnesses
from gamemem.knowledge.groups import Groups
from gamemem.models import Decision, Game, Memory, MemoryPresence
from memoryhub.core.batches import batched
from memoryhub.core.errors import Conflict, GameFull, NotFound
from memoryhub.core.identities.spelling import Warned
from memoryhub.core.models import World
from memoryhub.core.prepared import PreparedQuery, Slot, Slots
from memoryhub.core.strict_json import are_equal
from memoryhub.search.corpus import embedding_text

Draft = tuple[str, Memory]  # its id first

_HELD = PreparedQuery(
    lambda: MemoryPresence.objects.filter(
        game__id__exact=Slot("game"), until=None, key__in=[Slots("keys")]
    ).values_list("key", "version__first_sent", "version__retracted")
)


class Written(Warned):
    ids: list[str]
    retracted: list[str]


def journal(game: Game | None) -> QuerySet[MemoryPresence]:
    present: QuerySet[MemoryPresence] = MemoryPresence.objects.now(game)
    return present.filter(version__retracted=False).select_related("version")


def get_memory(game: Game | None, memory_id: str, *, even_retracted: bool = False) -> MemoryPresence:
    presence = find_memories(game, [memory_id]).get(memory_id) or _missing(memory_id)
    if presence.version.retracted and not even_retracted:
        raise NotFound(f"The memory {memory_id!r} has been retracted.")
    return presence


def find_memories(game: Game | None, memory_ids: Iterable[str]) -> dict[str, MemoryPresence]:
    """Those that the game holds, retracted ones too, by id."""
    return {
        presence.key: presence
        for batch in batched(memory_ids)
        for presence in MemoryPresence.objects.now(game).filter(key__in=batch).select_related("version")
    }


def write_memories(ref: GameRef, memories: Sequence[Mapping[str, Any]]) -> Written:
    """Appends memories, all or nothing. One sent again as it was first sent changes nothing."""
    drafts, embedded = drafts_of(ref.world, memories)
    with changing(ref) as change:
        written = add_drafts(change, drafts, embedded)
        request_if_due(ref.world, change.game)
    return written


def drafts_of(world: World, memories: Sequence[Mapping[str, Any]]) -> tuple[list[Draft], Embedded | None]:
    """The part of a write that needs no lock."""
    drafts = [(memory.get("id") or uuid.uuid4().hex, first_version(world.pk, memory)) for memory in memories]
    return drafts, embed_if_quick([embedding_text(draft.speaker, draft.text) for _, draft in drafts])


def add_drafts(change: Change, drafts: Sequence[Draft], embedded: Embedded | None) -> Written:
    """Saves those that are new."""
    ids = [memory_id for memory_id, _ in drafts]
    held = [row for batch in batched(ids) for row in _HELD.tuples(game=change.game.pk, keys=batch)]
    first_sent = {memory_id: digest for memory_id, digest, _ in held}
    new: dict[str, Memory] = {}
    for memory_id, draft in drafts:
        earlier = first_sent[memory_id] if memory_id in first_sent else new.setdefault(memory_id, draft).first_sent
        if earlier != draft.first_sent:
            raise Conflict(f"The id {memory_id!r} already names a memory with other content. Correct that one instead.")
    groups = Groups(change.game.world_id, change.game)
    for index, (memory_id, draft) in enumerate(drafts):
        if new.get(memory_id) is draft:
            draft.roster = groups.roster_of(draft.groups, f"memories[{index}].groups")
    retracted = {memory_id for memory_id, _, is_retracted in held if is_retracted}
    retracted |= {presence.key for presence in append_memories(change, new, embedded) if presence.version.retracted}
    return Written(ids=ids, retracted=[memory_id for memory_id in ids if memory_id in retracted])


def append_memories(
    change: Change, memories: Mapping[str, Memory], embedded: Embedded | None = None
) -> list[MemoryPresence]:
    """Each is stored as staff decided, if they have met it before a restore, and as an erasure meanwhile left it."""
    memories = without_the_erased(memories, change.removed)
    if not memories:
        return []
    mark_the_absent(change.game, memories.values())
    decided = {key: memory for key, memory in MEMORIES.as_decided(change.game, memories).items() if memory}
    growth = sum(not memory.retracted for memory in decided.values())
    check_room(change.game.memory_count, growth)
    appended = change.append(MemoryPresence, decided)
    store_or_request(change.game, appended, embedded)
    return appended


def hold_decisions(change: Change) -> None:
    """For memories that a change has admitted in another way than by `append_memories`."""
    _put_all_in_place(change, MEMORIES.overruled(change))


def hold_decisions_in_file(change: Change) -> None:
    """A summary also goes if the player has renamed or cut out a source that staff decided on."""
    if change.game.has_decisions:
        held = MemoryPresence.objects.now(change.game).values("key")
        decided_on = MEMORIES.decisions(change.game).exclude(action=Decision.Action.APPROVE)
        missing = set(decided_on.exclude(key__in=held).values_list("key", flat=True))
        _put_all_in_place(change, MEMORIES.overruled_in_file(change), missing)


def _put_all_in_place(
    change: Change, pairs: Sequence[tuple[MemoryPresence, Memory | None]], missing: Collection[str] = ()
) -> list[MemoryPresence]:
    """Summaries go with a source that now says something else, or is `missing`. Few statements serve thousands."""
    outdated = dict.fromkeys(missing, 0)  # with their positions
    for presence, new in pairs:
        if new:
            follow_witnesses(change, presence, new)
        if new is None or _outdates_summaries(presence.version, new):
            outdated[presence.key] = presence.position
    successors = change.replace_all(pairs)
    if any(not successor.version.retracted for successor in successors):
        request_embedding(change.game)
    going = []
    # A summary comes after its sources, and most changes are to recent memories.
    later = journal(change.game).filter(position__gt=min(outdated.values(), default=0))
    summaries = later.filter(version__sources__isnull=False)
    for summary in summaries.order_by("position") if outdated else ():
        if any(outdated.get(source, math.inf) < summary.position for source in summary.version.sources or ()):
            outdated[summary.key] = summary.position
            going.append((summary, summary.version.successor(retracted=True)))
    change.replace_all(going)
    return successors


def check_room(held: int, growth: int) -> None:
    if growth > 0 and held + growth > settings.MAX_MEMORIES_PER_GAME:
        raise GameFull(
            f"That would bring the game to {held + growth:,} memories, past the limit of "
            f"{settings.MAX_MEMORIES_PER_GAME:,} (MEMORYHUB_MAX_MEMORIES_PER_GAME)."
        )


def correct_memory(
    ref: GameRef, memory_id: str, changes: Mapping[str, Any], *, everywhere: bool = False
) -> MemoryPresence:
    """None clears a field. The memory keeps its place. With `everywhere` it is a decision of staff."""
    with changing(ref, create=False) as change:
        presence = get_memory(change.game, memory_id)
        corrected = apply_correction(change, presence, changes)
        if everywhere:
            _decide_on_correction(change, memory_id, presence.version, corrected.version, changes)
        return corrected


def apply_correction(change: Change, presence: MemoryPresence, changes: Mapping[str, Any]) -> MemoryPresence:
    old = presence.version
    new = corrected_version(old, changes)
    if new is None:
        return presence
    if not same_groups(old.groups, new.groups):
        new.roster = Groups(change.game.world_id, change.game).roster_of(new.groups)
    return put_in_place(change, presence, new)


def retract_memory(ref: GameRef, memory_id: str, *, everywhere: bool = False) -> None:
    """Retracting twice is no error, so that a timed-out call can be retried."""
    with changing(ref, create=False) as change:
        if presence := find_memories(change.game, [memory_id]).get(memory_id):
            apply_retraction(change, presence, withdrawn=everywhere)
            meant = [presence.version]
        else:
            past = ended_presences(MemoryPresence, change.game).filter(key=memory_id)
            meant = [each.version for each in past] if everywhere else []
        if not meant:
            _missing(memory_id)
        if everywhere:
            _decide(change, decisions.retraction(memory_id, meant))


def bring_back_memory(ref: GameRef, memory_id: str) -> None:
    """Undoes this retraction and staff's, in every save too. The summaries that went with it stay retracted."""
    with changing(ref, create=False) as change:
        presence = get_memory(change.game, memory_id, even_retracted=True)
        memory = presence.version
        if not memory.retracted:
            return
        if memory.text == WORDS_LOST:
            raise Conflict("It was imported as retracted, without its words.")
        check_room(change.game.memory_count, 1)
        put_in_place(change, presence, memory.successor(retracted=False, withdrawn=False))
        earlier = MEMORIES.decisions(change.game).filter(key=memory_id)
        _decide(change, decisions.bringing_back(memory_id, memory, earlier))


def apply_retraction(change: Change, presence: MemoryPresence, *, withdrawn: bool = False) -> None:
    if not presence.version.retracted:
        put_in_place(change, presence, presence.version.successor(retracted=True, withdrawn=withdrawn))


def put_in_place(change: Change, presence: MemoryPresence, new: Memory) -> MemoryPresence:
    return _put_all_in_place(change, [(presence, new)])[0]


def summaries_of(sources: Collection[str], among: QuerySet[MemoryPresence]) -> list[MemoryPresence]:
    distilled = among.filter(version__sources__isnull=False).select_related("version")
    return [presence for presence in distilled if any(source in sources for source in presence.version.sources or ())]


def _decide_on_correction(change: Change, key: str, before: Memory, after: Memory, changes: Mapping[str, Any]) -> None:
    approves = "proposed" in changes and not after.proposed
    if fields := [name for name in changes if not (approves and name == "proposed")]:
        sources = [source.version for source in find_memories(change.game, before.sources or ()).values()]
        _decide(change, decisions.correction(key, before, after, fields, sources))
    if approves:
        _decide(change, decisions.approval(key, after))


def _decide(change: Change, decision: Decision) -> None:
    """In a save, a summary goes with a source that the decision has changed."""
    changed = MEMORIES.decide(change, decision)
    if changed and decision.action == Decision.Action.CORRECT:
        # No presence leads to their old words any more, so an erasure would not look for those in this game.
        since = min(presence.since for presence, _ in changed)
        note_rewritten(Game.objects.filter(pk=change.game.pk), Q(revision__gte=since))
    sources = []
    for presence, new in changed:
        if new and _outdates_summaries(presence.version, new):
            follow_witnesses(change, presence, new)
            sources.append(presence)
    for summary in summaries_of([decision.key], ended_presences(MemoryPresence, change.game)) if sources else ():
        if not summary.version.retracted and any(summary.overlaps(source) for source in sources):
            rewrite_past([summary], summary.version.successor(retracted=True))


def _outdates_summaries(old: Memory, new: Memory) -> bool:
    says_else = not are_equal({**old.content(), "pinned": new.pinned}, new.content())
    return says_else or (new.retracted and not old.retracted)


def _missing(memory_id: str) -> NoReturn:
    raise NotFound(f"There is no memory {memory_id!r} in this game.")
