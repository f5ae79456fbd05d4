"""A player's share of a world's journals."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q, QuerySet

from gamemem.games.revisions import count_memories
from gamemem.games.snapshot_requests import note_rewritten
from gamemem.journal.embedding import request_embedding
from gamemem.journal.services import summaries_of
from gamemem.journal.shared import changes_to_keep
from gamemem.knowledge.following import forget_tellings
from gamemem.models import Game, Memory, MemoryPresence
from memoryhub.core.batches import batched
from memoryhub.core.models import World


@dataclass(frozen=True)
class Share:
    """The versions that an erasure reaches, by id."""

    going: set[int]
    # Those that are about other players too, with the fields that change.
    staying: dict[int, dict[str, Any]]

    @property
    def version_ids(self) -> list[int]:
        """Oldest first."""
        return sorted({*self.going, *self.staying})


def share_of(world: World, player_ids: Sequence[str]) -> Share:
    """Versions that name the player, earlier versions of those, and the summaries of words that go."""
    own = Q(world=world, player__in=player_ids) | Q(world=world, author__in=player_ids)
    their_words = _with_earlier_versions(Memory.objects.filter(own))
    reached = their_words | _versions_about(world, player_ids)
    staying = {}
    for batch in batched(reached):
        for memory in Memory.objects.filter(id__in=batch, about__isnull=False):
            if changes := changes_to_keep(memory, player_ids, has_their_words=memory.id in their_words):
                staying[memory.id] = changes
    summaries = _summaries_made_of(their_words | (reached - staying.keys()))
    staying = {version_id: changes for version_id, changes in staying.items() if version_id not in summaries}
    return Share((reached | summaries) - staying.keys(), staying)


def is_theirs_to_read(memory: Memory, player_ids: Sequence[str]) -> bool:
    """Not another player's words, nor a summary of any, nor what is private to another."""
    if memory.author is not None:
        return memory.author in player_ids
    if memory.player is not None and memory.player not in player_ids:
        return False
    if not memory.sources:
        return True
    games = MemoryPresence.objects.filter(version=memory).values("game")
    by_a_player = MemoryPresence.objects.filter(game__in=games, key__in=memory.sources, version__author__isnull=False)
    return not by_a_player.exclude(version__author__in=player_ids).exists()


def erase_memories(world: World, player_ids: Sequence[str]) -> Share:
    """From every game, save and history. The caller locks the world's games."""
    share = share_of(world, player_ids)
    erased_by_game = defaultdict(set)
    for batch in batched(share.going):
        presences = MemoryPresence.objects.filter(version__in=batch)
        for game_id, key in presences.values_list("game_id", "key"):
            erased_by_game[game_id].add(key)
        presences.delete()
        Memory.objects.filter(id__in=batch).delete()
    for game_id, keys in erased_by_game.items():
        forget_tellings(game_id, keys)
        count = count_memories(MemoryPresence.objects.filter(game=game_id))
        note_rewritten(Game.objects.filter(pk=game_id), revision=F("revision") + 1, memory_count=count)
    _change_in_place(world, share.staying)
    return share


def _change_in_place(world: World, changes: dict[int, dict[str, Any]]) -> None:
    """Nothing else changes a version, so the games that hold one are loaded and embedded afresh."""
    for version_id, fields in changes.items():
        Memory.objects.filter(id=version_id).update(**fields)
    for game_id in _presences_by_game(changes):
        afresh = {"epoch": uuid.uuid4(), "embedded_through": 0, "revision": F("revision") + 1}
        note_rewritten(Game.objects.filter(pk=game_id), **afresh)
        request_embedding(Game(pk=game_id, world=world))


def _versions_about(world: World, player_ids: Sequence[str]) -> set[int]:
    """With the earlier versions of those that are about nobody else."""
    wanted, shared, alone = set(player_ids), set(), []
    concerning_players = Memory.objects.filter(world=world, about__isnull=False).values_list("id", "about")
    for version_id, players in concerning_players.iterator():
        if players and wanted.issuperset(players):
            alone.append(version_id)
        elif not wanted.isdisjoint(players or ()):
            shared.add(version_id)
    return shared.union(*(_with_earlier_versions(Memory.objects.filter(id__in=batch)) for batch in batched(alone)))


def _summaries_made_of(version_ids: Collection[int]) -> set[int]:
    """With all their versions. Not one of another memory that had the same id in another save."""
    found: set[int] = set()
    for game_id, sources in _presences_by_game(version_ids).items():
        lineages = {
            summary.version.lineage
            for summary in summaries_of(sources, MemoryPresence.objects.filter(game=game_id))
            if any(summary.overlaps(each) for key in summary.version.sources or () for each in sources.get(key, ()))
        }
        for batch in batched(lineages):
            found.update(Memory.objects.filter(lineage__in=batch).values_list("id", flat=True))
    return found


def _presences_by_game(version_ids: Iterable[int]) -> dict[int, dict[str, list[MemoryPresence]]]:
    """And then by key."""
    found: dict[int, dict[str, list[MemoryPresence]]] = defaultdict(lambda: defaultdict(list))
    for batch in batched(version_ids):
        for presence in MemoryPresence.objects.filter(version__in=batch).only("game", "key", "since", "until"):
            found[presence.game_id][presence.key].append(presence)
    return found


def _with_earlier_versions(versions: QuerySet[Memory]) -> set[int]:
    """Only those that led to one: not a fork's own corrections, nor other words from when it was another player's."""
    own = set(versions.values_list("id", flat=True))
    found = set(own)
    corrected = versions.filter(previous_id__isnull=False).values_list("lineage", flat=True).distinct()
    for lineages in batched(list(corrected)):
        families = Memory.objects.filter(lineage__in=lineages).order_by("-id")
        # By a version's id: the texts of the player's versions that it led to.
        later_texts: dict[int, set[str]] = {}
        for version in families.only("previous_id", "text", "player", "author").iterator():
            texts = later_texts.pop(version.id, set())
            if version.text in texts or (texts and not (version.player or version.author)):
                found.add(version.id)
            if version.id in own:
                texts.add(version.text)
            if version.previous_id:
                fewer, more = sorted((texts, later_texts.get(version.previous_id, set())), key=len)
                more |= fewer
                later_texts[version.previous_id] = more
    return found
