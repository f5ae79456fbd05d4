"""A player's share of a world's journals."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import F, Q, QuerySet

from gamemem.journal.services import journal, summaries_of
from gamemem.knowledge.storage import forget_tellings
from gamemem.models import Game, Memory, MemoryPresence
from memoryhub.core.batches import batched
from memoryhub.core.models import World


def _versions_naming(world: World, player_ids: Sequence[str]) -> list[int]:
    """The ids of versions that name the player, and of the earlier versions of those memories, oldest first."""
    own = Q(world=world, player__in=player_ids) | Q(world=world, author__in=player_ids)
    found = _with_earlier_versions(Memory.objects.filter(own))
    concerning_players = Memory.objects.filter(world=world, about__isnull=False).values_list("id", "about")
    wanted = set(player_ids)
    about = [
        version_id for version_id, players in concerning_players.iterator() if not wanted.isdisjoint(players or ())
    ]
    for batch in batched(about):
        found |= _with_earlier_versions(Memory.objects.filter(id__in=batch))
    return sorted(found)


def versions_to_erase(world: World, player_ids: Sequence[str]) -> list[int]:
    """Those that name the player, and the summaries made of them, oldest first."""
    version_ids = set(_versions_naming(world, player_ids))
    keys_by_game = defaultdict(set)
    for batch in batched(version_ids):
        for game_id, key in MemoryPresence.objects.filter(version__in=batch).values_list("game_id", "key"):
            keys_by_game[game_id].add(key)
    for game_id, keys in keys_by_game.items():
        for summaries in batched(summaries_of(keys, MemoryPresence.objects.filter(game=game_id))):
            lineages = [summary.version.lineage for summary in summaries]
            version_ids.update(Memory.objects.filter(lineage__in=lineages).values_list("id", flat=True))
    return sorted(version_ids)


def erase_memories(world: World, player_ids: Sequence[str]) -> int:
    """From every game, save and history. The caller locks the world's games."""
    version_ids = versions_to_erase(world, player_ids)
    erased_by_game = defaultdict(set)
    for batch in batched(version_ids):
        presences = MemoryPresence.objects.filter(version__in=batch)
        for game_id, key in presences.values_list("game_id", "key"):
            erased_by_game[game_id].add(key)
        presences.delete()
        Memory.objects.filter(id__in=batch).delete()
    for game_id, keys in erased_by_game.items():
        forget_tellings(game_id, keys)
        count = journal(Game(pk=game_id)).count()
        game = Game.objects.filter(pk=game_id)
        game.update(deletions=F("deletions") + 1, revision=F("revision") + 1, memory_count=count)
    return len(version_ids)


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
