"""Writing a world's lore."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from gamemem.lore.embedding import request_embedding
from gamemem.lore.patterns import InvalidPattern, check_pattern, is_pattern
from gamemem.models import Lorebook, LoreEntry
from gamemem.models.lore import LoreFields
from memoryhub.core.batches import batched
from memoryhub.core.errors import Conflict, InvalidParams, NotFound
from memoryhub.core.models import World
from memoryhub.core.row_writing import insert_all
from memoryhub.core.strict_json import are_equal
from memoryhub.core.transactions import write_transaction
from memoryhub.search.vectors import hash_text

RULE_DEFAULTS: dict[str, Any] = {
    "groups": None,
    "case_sensitive": False,
    "whole_words": True,
    "partial_phrases": False,
    "regex": False,
    "recursive": False,
    "direct_only": False,
    "scan_depth": None,
    "priority": 0,
    "when": None,
}
CONTENT_FIELDS = ("text", "npc", "keys", "secondary_keys", "logic", "constant", "enabled", *RULE_DEFAULTS)


@contextmanager
def changing_lore(world: World) -> Iterator[None]:
    """Every change to lore happens in here, so that caches reload and new texts are embedded."""
    with write_transaction():
        book, _ = Lorebook.objects.select_for_update().get_or_create(world=world)
        book.stamp, book.revision = uuid.uuid4(), book.revision + 1
        book.save()
        yield
        world.lore.filter(revision=None).update(revision=book.revision)
        request_embedding(world.pk)


def content_of(entry: LoreFields) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in CONTENT_FIELDS}


def brief_content_of(entry: LoreEntry) -> dict[str, Any]:
    """Without the rules that are at their defaults, as version 1 of an export had it."""
    content = content_of(entry)
    return {name: value for name, value in content.items() if name not in RULE_DEFAULTS or value != RULE_DEFAULTS[name]}


def check_patterns(entry: LoreFields, path: str = "") -> None:
    for field in ("keys", "secondary_keys") if entry.regex else ():
        for place, key in enumerate(getattr(entry, field)):
            try:
                if is_pattern(key):
                    check_pattern(key)
            except InvalidPattern as error:
                raise InvalidParams.of({f"{path}{field}[{place}]": f"Not a usable expression: {error}."}) from None


def given_content(content: Mapping[str, Any]) -> dict[str, Any]:
    """Without the fields that get their defaults by being absent or None."""
    given = {name: content[name] for name in CONTENT_FIELDS if content.get(name) is not None}
    return given | {"when": given.get("when") or None}


def new_entry(world: World, lore_id: str, content: Mapping[str, Any]) -> LoreEntry:
    """Not yet saved."""
    return LoreEntry(world=world, key=lore_id, text_hash=hash_text(content["text"]), **given_content(content))


def drafts_of(world: World, entries: Sequence[Mapping[str, Any]]) -> list[LoreEntry]:
    drafts = [new_entry(world, entry.get("id") or uuid.uuid4().hex, entry) for entry in entries]
    for place, draft in enumerate(drafts):
        check_patterns(draft, f"entries[{place}].")
    return drafts


def new_among(drafts: Sequence[LoreEntry], known: Mapping[str, LoreFields]) -> dict[str, LoreEntry]:
    """By id. An id that is known must come with the content that it has."""
    new: dict[str, LoreEntry] = {}
    for draft in drafts:
        first = known.get(draft.key) or new.setdefault(draft.key, draft)
        if first is not draft and not are_equal(content_of(first), content_of(draft)):
            raise Conflict(f"The id {draft.key!r} already names lore with other content. Correct that entry instead.")
    return new


def get_lore(world: World, lore_id: str) -> LoreEntry:
    entry = world.lore.filter(key=lore_id).first()
    if entry is None:
        raise NotFound(f"There is no lore {lore_id!r} in this world.")
    return entry


def add_lore(world: World, entries: Sequence[Mapping[str, Any]]) -> list[str]:
    """All or nothing. An entry sent again as it stands changes nothing."""
    drafts = drafts_of(world, entries)
    with changing_lore(world):
        known = {e.key: e for batch in batched(draft.key for draft in drafts) for e in world.lore.filter(key__in=batch)}
        insert_all(list(new_among(drafts, known).values()))
    return [draft.key for draft in drafts]


def correct_lore(world: World, lore_id: str, changes: Mapping[str, Any]) -> LoreEntry:
    with changing_lore(world):
        corrected = replace_entry(get_lore(world, lore_id), changes)
        check_patterns(corrected)
        return corrected


def replace_entry(stored: LoreEntry, changes: Mapping[str, Any]) -> LoreEntry:
    """Call it inside `changing_lore`."""
    corrected = new_entry(stored.world, stored.key, {**content_of(stored), **changes})
    corrected.pk = stored.pk
    corrected.save()
    return corrected


def delete_lore(world: World, lore_id: str) -> None:
    with changing_lore(world):
        get_lore(world, lore_id).delete()


def delete_entries(world: World, lore_ids: Sequence[str]) -> int:
    """Call it inside `changing_lore`."""
    return sum(world.lore.filter(key__in=batch).delete()[0] for batch in batched(lore_ids))
