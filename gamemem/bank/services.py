"""Writing to a game's bank."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NoReturn

from django.db.models import Count, Q

from gamemem.bank.entry import GameMemory
from gamemem.bank.rules import BASIC_IMPORTANCE, CHANNEL_IMPORTANCE, Stored, label_key
from gamemem.bank.storage import BASIC, CHANNEL, editing_bank, presence_key, read_bank
from gamemem.games.past import ended_presences, rewrite_past
from gamemem.games.revisions import Change, GameRef, changing
from gamemem.models import BankEntry, BankPresence, Game
from memoryhub.core.batches import batched
from memoryhub.core.errors import NotFound
from memoryhub.core.models import World


def store_basic(
    ref: GameRef,
    *,
    label: str,
    content: str,
    importance: float = BASIC_IMPORTANCE,
    category: str = GameMemory.category,
    turn: int = 0,
) -> Stored:
    memory = GameMemory(label, content, importance, turn_created=turn, turn_last_referenced=turn, category=category)
    with changing(ref) as change, editing_bank(change) as bank:
        return bank.store_basic(memory, ref.world.basic_size)


def store_channel(ref: GameRef, *, label: str, content: str, turn: int = 0) -> Stored:
    memory = GameMemory(label, content, CHANNEL_IMPORTANCE, turn_created=turn, turn_last_referenced=turn)
    world = ref.world
    with changing(ref) as change, editing_bank(change) as bank:
        return bank.store_channel(memory, world.channel_size, promote_at=world.promote_at, basic_size=world.basic_size)


def clear_bank(ref: GameRef) -> None:
    """The bank of a game that does not exist is empty already."""
    with suppress(NotFound), changing(ref, create=False) as change, editing_bank(change) as bank:
        bank.basic.clear()
        bank.channel.clear()


def remove_entry(ref: GameRef, tier: str, label: str, *, everywhere: bool = False) -> None:
    with changing(ref, create=False) as change:
        with editing_bank(change) as bank:
            removed = bank.tier(tier).pop(label_key(label), None)
        past = _in_saves(change.game, tier, label) if everywhere else []
        for batch in batched(past):
            BankPresence.objects.filter(id__in=[presence.id for presence in batch]).delete()
        if not removed and not past:
            _missing(tier)


def correct_entry(ref: GameRef, tier: str, label: str, changes: Mapping[str, Any], *, everywhere: bool) -> None:
    """In a save, a field changes only if it is as it was here: the label may have said something else at that time."""
    with changing(ref, create=False) as change:
        present = BankPresence.objects.now(change.game).filter(key=presence_key(tier, label_key(label))).first()
        if present is None:
            _missing(tier)
        before = present.version
        change.replace(present, before.successor(**changes))

        def corrected(old: BankEntry) -> BankEntry | None:
            own = {name: value for name, value in changes.items() if getattr(old, name) == getattr(before, name)}
            return old.successor(**own) if own else None

        if everywhere:
            rewrite_past(_in_saves(change.game, tier, label), corrected)


def overfull_banks(world: World) -> dict[str, list[str]]:
    """The labels that do not fit the world's tier sizes, by game."""
    counts = BankPresence.objects.filter(game__world=world, until=None).values("game", "version__tier")
    too_many = Q(version__tier=BASIC, count__gt=world.basic_size) | Q(
        version__tier=CHANNEL, count__gt=world.channel_size
    )
    games = Game.objects.filter(pk__in=counts.annotate(count=Count("pk")).filter(too_many).values("game"))
    return {game.name: read_bank(game).trim(world.basic_size, world.channel_size) for game in games.order_by("pk")}


def trim_bank(change: Change) -> None:
    world = change.game.world
    with editing_bank(change) as bank:
        bank.trim(world.basic_size, world.channel_size)


def _in_saves(game: Game, tier: str, label: str) -> list[BankPresence]:
    """Also the same words in the other tier, where an entry was before it was promoted."""
    own, keys = (
        presence_key(tier, label_key(label)),
        [presence_key(each, label_key(label)) for each in (BASIC, CHANNEL)],
    )
    ended = list(ended_presences(BankPresence, game).filter(key__in=keys))
    words = {presence.version.content for presence in ended if presence.key == own}
    return [presence for presence in ended if presence.version.content in words]


def _missing(tier: str) -> NoReturn:
    raise NotFound(f"The {tier} tier of this game has no entry with that label.")
