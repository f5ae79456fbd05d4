"""Removing an NPC's public record, or what it holds of a player."""

from django.db.models import Exists, OuterRef

from gamemem.games.revisions import GameRef, changing
from gamemem.models.games import WORLD_SCOPE
from memoryhub.core.errors import NotFound
from memoryhub.core.identities.merges import NPC, PLAYER, ids_of
from memoryhub.core.models import World
from memoryhub.core.transactions import note_traces, write_transaction
from npc.models import Encounter, EncounterPresence

NOTHING_SAID = {"relationship": "", "observations": [], "player_claims": [], "handoff": ""}


def remove_persona(world: World, npc: str) -> None:
    """Under all its ids. Its encounters, memories and lore stay."""
    with write_transaction():
        rows = world.npcs.filter(key__in=ids_of(world.pk, NPC, npc))
        if not rows.filter(revision__gt=0).update(name="", persona="", lore=[], confirmation="", revision=0):
            raise NotFound(f"The NPC {npc!r} has no public record.")
        has_met = Exists(Encounter.objects.filter(world=world, npc=OuterRef("key"), presences__isnull=False))
        rows.filter(~has_met, ~Exists(world.proposals.filter(npc=OuterRef("key")))).delete()


def remove_snapshot(ref: GameRef, npc: str, player: str, *, everywhere: bool = False) -> None:
    """With its history, under all their ids. What lasts across games is in no save, so it goes for good."""
    world = ref.world
    missing = NotFound(
        f"The NPC {npc!r} has no snapshot of {player!r} {'in this game' if ref.name else 'across games'}."
    )
    if ref.find() is None:
        raise missing
    with changing(ref, create=False) as change:
        versions = Encounter.objects.filter(
            world=world, npc__in=ids_of(world.pk, NPC, npc), player__in=ids_of(world.pk, PLAYER, player)
        )
        ever = EncounterPresence.objects.filter(game=change.game, version__in=versions)
        for_good = everywhere or ref.name == WORLD_SCOPE
        leaving = list((ever if for_good else ever.filter(until=None)).select_related("version"))
        if not leaving:
            raise missing
        if not for_good:
            change.remove(leaving)
            return
        ever.delete()
        note_traces()
        change.mark_changed()
        lineages = {presence.version.lineage for presence in leaving}
        unused = versions.filter(lineage__in=lineages, presences=None)
        # The newest stays as an empty shell, so that its revision is not given out again.
        if newest := unused.order_by("-revision").first():
            Encounter.objects.filter(pk__in=unused.exclude(pk=newest.pk).values("pk")).delete()
            Encounter.objects.filter(pk=newest.pk).update(**NOTHING_SAID)
