from collections.abc import Iterator, Sequence

from gamemem.games.declaring import GameRecordKind
from gamemem.games.following import FollowedGame
from gamemem.games.revisions import Change
from gamemem.games.whereabouts import whereabouts_of
from gamemem.models import Game
from memoryhub.core.api.fields import Id, Time, WholeNumber
from memoryhub.core.batches import batched
from memoryhub.core.models import World
from memoryhub.core.records.lines import MAX_COUNT, Fields, Line, fields_of
from memoryhub.core.records.loading import Loading
from memoryhub.core.records.merge import merge_by_time
from npc.models import SNAPSHOT_FIELDS, Encounter, EncounterPresence
from npc.records import engram
from npc.records.decisions import SNAPSHOTS
from npc.records.serializers import ConfirmedSnapshot
from npc.records.services import apply_encounter, check_size, ensure_npcs

EXPORTED = ("npc", "player", *SNAPSHOT_FIELDS, "confirmation", "revision", "written_at")
# The encounters that last across games number on from any game's, and must not run out.
MOST_IN_A_FILE = MAX_COUNT // 2


class SnapshotLine(ConfirmedSnapshot):
    game = Id(required=False, help_text="Absent: it lasts across games.")
    npc = Id()
    player = Id()


class EncounterLine(SnapshotLine):
    revision = WholeNumber(1, MAX_COUNT)
    written_at = Time()


class Encounters(GameRecordKind):
    name = "encounters"
    models = (Encounter, EncounterPresence)
    lines = {"encounter": EncounterLine}
    identity = ("game", "npc", "player")

    def export_game(self, world: World, game: Game) -> Iterator[Line]:
        present = EncounterPresence.objects.at(game, game.revision).select_related("version").order_by("position")
        for presence in present.iterator():
            yield Line("encounter", fields_of(presence.version, *EXPORTED))

    def follow_restore(self, loading: Loading, change: Change, lines: Sequence[Fields], followed: FollowedGame) -> None:
        """Removes those that the file lacks or has an earlier snapshot of, which is then added afresh."""
        written = {(fields["npc"], fields["player"]): fields["written_at"] for fields in lines}
        for presence in EncounterPresence.objects.now(change.game).select_related("version"):
            ours = presence.version
            theirs = written.get((ours.npc, ours.player))
            if followed.goes_back(presence) and (theirs is None or theirs < ours.written_at):
                change.remove([presence])
                loading.report.retracted += 1

    def load_game(self, loading: Loading, change: Change, lines: Sequence[Fields]) -> None:
        ensure_npcs(loading.world, (fields["npc"] for fields in lines))
        self._merge(loading, change, lines)

    def load_save(self, loading: Loading, change: Change, lines: Sequence[Fields]) -> None:
        """A player's file adds no NPC to the world."""
        change.remove_all(EncounterPresence.objects.now(change.game))
        self._merge(loading, change, [{**each, "revision": min(each["revision"], MOST_IN_A_FILE)} for each in lines])

    def _merge(self, loading: Loading, change: Change, lines: Sequence[Fields]) -> None:
        world = loading.world
        present = {row.key: row.version for row in EncounterPresence.objects.now(change.game).select_related("version")}
        added = {}
        for fields in lines:
            scope = engram.scope_of(world.name, fields["npc"], fields["player"])
            key = engram.checkpoint_key(scope)
            if key in present:
                _update(loading, change, present[key], fields)
            else:
                check_size(scope, fields)
                added[key] = Encounter(world_id=world.pk, **{name: fields[name] for name in EXPORTED})
        change.append(EncounterPresence, added)
        loading.report.added[self.name] += len(added)

    def hold_decisions(self, change: Change) -> None:
        change.replace_all(SNAPSHOTS.overruled_in_file(change))

    def export_player(self, world: World, player_ids: Sequence[str]) -> Iterator[Fields]:
        for batch in batched(Encounter.objects.filter(world=world, player__in=player_ids).order_by("id")):
            whereabouts = whereabouts_of(EncounterPresence, [encounter.id for encounter in batch])
            for encounter in batch:
                own = fields_of(encounter, "npc", "confirmation", "revision", "written_at")
                yield {**own, **encounter.content(), **whereabouts[encounter.id].fields()}

    def erase_player(self, world: World, player_ids: Sequence[str]) -> dict[str, int]:
        encounters = Encounter.objects.filter(world=world, player__in=player_ids)
        EncounterPresence.objects.filter(version__in=encounters).delete()
        return {self.name: encounters.delete()[0]}


def _update(loading: Loading, change: Change, ours: Encounter, fields: Fields) -> None:
    content = {name: fields[name] for name in engram.PLAYER_FIELDS}
    same = content == fields_of(ours, *content)
    outcome = merge_by_time(same=same, ours=ours.written_at, theirs=fields["written_at"])
    if loading.report.takes(f"an encounter of {ours.npc}", outcome):
        saved = apply_encounter(change, loading.world, ours.npc, ours.player, content)
        revision = max(saved.revision, fields["revision"])
        Encounter.objects.filter(pk=saved.pk).update(revision=revision, written_at=fields["written_at"])
        loading.report.updated += 1
