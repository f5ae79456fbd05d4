"""Reads a bank as of a revision, and writes the difference that a rule made to it."""

from collections.abc import Iterator
from contextlib import contextmanager

from gamemem.bank.entry import FIELDS, GameMemory
from gamemem.bank.rules import Bank, Tier, label_key
from gamemem.games.revisions import Change, present_at_slots
from gamemem.models import BankEntry, BankPresence, Game
from memoryhub.core.prepared import PreparedQuery
from memoryhub.search.vectors import hash_text

BASIC, CHANNEL = BankEntry.Tier.BASIC.value, BankEntry.Tier.CHANNEL.value

_ENTRIES = PreparedQuery(
    lambda: (
        BankPresence.objects.filter(present_at_slots())
        .order_by("position")
        .values_list("version__tier", *(f"version__{name}" for name in FIELDS))
    )
)


def read_bank(game: Game | None) -> Bank:
    bank = Bank()
    for tier, *values in _ENTRIES.tuples(game=game.pk, revision=game.revision) if game else ():
        memory = GameMemory(*values)
        (bank.basic if tier == BASIC else bank.channel)[label_key(memory.label)] = memory
    return bank


@contextmanager
def editing_bank(change: Change) -> Iterator[Bank]:
    """Yields the bank, and stores what was done to it. Entries are replaced, never changed in place."""
    bank = read_bank(change.game)
    before = Bank(dict(bank.basic), dict(bank.channel))
    yield bank
    # In basic, position means how recently an entry was referenced; in channel, when it came.
    _store(change, BASIC, before.basic, bank.basic, moves_to_the_end=True)
    _store(change, CHANNEL, before.channel, bank.channel, moves_to_the_end=False)


def presence_key(tier: str, key: str) -> str:
    """`key` is a `label_key`."""
    return f"{tier}:{hash_text(key)}"


def _store(change: Change, tier: str, before: Tier, after: Tier, *, moves_to_the_end: bool) -> None:
    ended = [presence_key(tier, label) for label in before if after.get(label) is not before[label]]
    presences = {presence.key: presence for presence in BankPresence.objects.now(change.game).filter(key__in=ended)}
    arrived = {
        presence_key(tier, label): BankEntry(world_id=change.game.world_id, tier=tier, **memory.to_dict())
        for label, memory in after.items()
        if before.get(label) is not memory
    }
    if not moves_to_the_end:
        for key in presences.keys() & arrived.keys():
            change.replace(presences.pop(key), arrived.pop(key))
    change.remove(list(presences.values()))
    change.append(BankPresence, arrived)
