"""The prompt log in a world's export, and a player's share of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Max

from gamemem.journal.privacy import share_of
from gamemem.models import MemoryPresence
from memoryhub.core.api.fields import Flag, Id, Items, Text, Time
from memoryhub.core.api.validation import Strict
from memoryhub.core.batches import batched
from memoryhub.core.ids import EVERYONE, IdRule
from memoryhub.core.models import World
from memoryhub.core.records.declaring import WorldRecordKind
from memoryhub.core.records.lines import MAX_COUNT, Line, fields_of
from memoryhub.core.records.loading import Loading
from memoryhub.core.row_writing import insert_all
from npc.context.logged import as_sent
from npc.context.serializers import ContextOptions
from npc.models import Prompt
from npc.prompts.reading import asked_for, forget_expired, kept_prompts
from npc.prompts.traces import Traces
from npc.prompts.writing import LONGEST_REPLY, new_prompt


class KeptRequest(ContextOptions):
    leaving_out = Items(Id(), MAX_COUNT, required=False)
    without_llm = Flag(required=False)


class PromptLine(Strict):
    id = Id(IdRule("[0-9a-f]{32}", "Must be a prompt's id."))
    game = Id()
    request = KeptRequest()
    text = Text(MAX_COUNT, allow_blank=True)
    memories = Items(Id())
    about = Items(Id(), MAX_COUNT, default=list)
    reply = Text(LONGEST_REPLY, allow_blank=True, required=False)
    created_at = Time()


class Prompts(WorldRecordKind):
    name = "prompts"
    models = (Prompt,)
    lines = {"prompt": PromptLine}
    order = -1  # It finds a player's words by their memories, which must still be there.
    counted_in_report = False

    def export(self, world: World) -> Iterator[Line]:
        """An erasure follows a prompt by its game's history. An export has none, so each line says whom it is about."""
        prompts, about = kept_prompts(world, {}), {}
        # One that is kept meanwhile may show a memory that the traces lack.
        prompts = prompts.filter(pk__lte=prompts.aggregate(last=Max("pk", default=0))["last"])
        for game in list(prompts.values_list("game", flat=True).distinct()):
            traces = _traces_of_all(world, game)
            for prompt in prompts.filter(game=game).iterator():
                players = {*traces.players_in(prompt), *prompt.players, *(prompt.about or ())}
                about[prompt.pk] = sorted(players - {EVERYONE})
        for prompt in prompts.order_by("pk").iterator():
            if prompt.pk in about:
                fields = fields_of(prompt, "game", "request", "text", "memories", "reply", "created_at")
                yield Line("prompt", {"id": prompt.key, **fields, "about": about[prompt.pk]})

    def load(self, loading: Loading) -> None:
        for lines in batched(loading.lines_of(self.name)):
            prompts = []
            for line in lines:
                fields = {name: value for name, value in line.items() if name not in ("id", "request")}
                prompts.append(new_prompt(loading.world, as_sent(line["request"]), key=line["id"], **fields))
            insert_all(prompts, ignore_conflicts=True)

    def export_player(self, world: World, player_ids: Sequence[str]) -> Iterable[Any]:
        """Their dialogue. The text holds other players' words, and the story's secrets."""
        for prompt in asked_for(world, player_ids).order_by("pk").iterator():
            dialogue = {"messages": prompt.request.get("messages", []), "reply": prompt.reply}
            shared = {"id": prompt.key, "game": prompt.game, "npc": prompt.npc, "created_at": prompt.created_at}
            yield shared if prompt.party else shared | dialogue

    def erase_player(self, world: World, player_ids: Sequence[str]) -> dict[str, int]:
        # History outlasts only those that have not expired.
        forget_expired(world)
        count = asked_for(world, player_ids).delete()[0]
        for batch in batched(list(_holding_memories_of(world, player_ids))):
            count += Prompt.objects.filter(pk__in=batch).delete()[0]
        return {self.name: count}


def _traces_of_all(world: World, game: str) -> Traces:
    """As in an erasure, a memory is theirs whom any version of it names, or of a source of it."""
    history = MemoryPresence.objects.filter(game__world=world, game__name=game).select_related("version")
    traces, players = Traces(), defaultdict[str, set[str]](set)
    for key, player, author, about in history.values_list(
        "key", "version__player", "version__author", "version__about"
    ):
        players[key].update(filter(None, (player, author, *(about or ()))))
    for presence in history.iterator():
        if theirs := players[presence.key].union(*(players[source] for source in presence.version.sources or ())):
            traces.add(presence.key, presence.version, theirs)
    return traces


def _holding_memories_of(world: World, player_ids: Sequence[str]) -> Iterator[int]:
    prompts = Prompt.objects.filter(world=world)
    if not prompts.exists():
        return
    imported = prompts.filter(about__isnull=False).values_list("pk", "about")
    yield from (pk for pk, about in imported.iterator() if not set(player_ids).isdisjoint(about or ()))
    traces: dict[str, Traces] = defaultdict(Traces)
    for batch in batched(share_of(world, player_ids).version_ids):
        for presence in MemoryPresence.objects.filter(version__in=batch).select_related("game", "version"):
            traces[presence.game.name].add(presence.key, presence.version, player_ids)
    for games in batched(traces):
        yield from (each.pk for each in prompts.filter(game__in=games).iterator() if traces[each.game].players_in(each))
