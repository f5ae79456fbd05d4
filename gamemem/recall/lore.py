"""The lore that a recall or a context call brings up."""

import functools
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from gamemem.knowledge.groups import Groups
from gamemem.lore.entries import Reader
from gamemem.lore.loading import LoadedLore
from gamemem.lore.matching import MatchedLore
from gamemem.models import Game, Lorebook
from gamemem.prompt.block import Line
from gamemem.prompt.budget import Size
from gamemem.prompt.lines import one_line
from gamemem.recall.cache import cache
from gamemem.recall.search import Search
from memoryhub.core.ids import EVERYONE
from memoryhub.core.models import World
from memoryhub.core.prepared import PreparedQuery, Slot
from memoryhub.search import effort, excerpts, scan

_STATE = PreparedQuery(
    lambda: Lorebook.objects.filter(world__id__exact=Slot("world")).values_list("epoch", "stamp", "revision")
)


class FoundLore(NamedTuple):
    matches: Sequence[MatchedLore] = ()
    pending: int = 0
    passages: Mapping[str, scan.Coarse] = {}  # by a match's id


def search_lore(world: World, game: Game | None, search: Search) -> FoundLore:
    states = list(_STATE.tuples(world=world.pk))
    if not states:
        return FoundLore()
    [(epoch, stamp, revision)] = states

    def refresh(held: LoadedLore | None) -> LoadedLore:
        loaded = held if held and held.can_follow(epoch, search.model) else LoadedLore(world.pk, epoch, search.model)
        loaded.catch_up(stamp, revision)
        return loaded

    npc_ids = search.viewer.npc_ids
    groups = functools.cache(partial(Groups(world.pk, game).having, npc_ids))
    reader = Reader(npc_ids, search.viewer.npc == EVERYONE, groups)
    with cache.use(("lore", world.pk), refresh) as loaded:
        index = loaded.index
        waiting = {number: index.entries[number].text for number in index.unembedded(reader)}
        if search.embedder:
            for number in effort.quick_ones(waiting):
                index.set_vectors(number, search.embedder.embed(waiting.pop(number)))
        matches = index.match(search.queries, search.said, reader, search.embedder)
        return FoundLore(matches, len(waiting), {match["id"]: index.passages_of(match["id"]) for match in matches})


def lore_lines(found: FoundLore, search: Search, marker: str, whole_room: Size) -> list[Line]:
    def line_of(place: int, match: MatchedLore) -> Line:
        is_guess = match["matched_by"] == "meaning"
        return Line("lore", marker + one_line(match["text"]), match, place, partial(shorten, place), is_guess)

    def shorten(place: int, room: Size) -> Line | None:
        match = found.matches[place]
        text = match["text"]
        if not excerpts.is_worth_cutting(text, room.least, whole_room.least):
            return None
        closeness = excerpts.closeness_by_sentence(search.embedder, text, found.passages[match["id"]], search.queries)
        excerpt = excerpts.best_excerpt(
            text, search.queries, closeness, fits=lambda part: Size.of(marker + one_line(part)).fits(room)
        )
        return line_of(place, {**match, "text": excerpt, "excerpt": True}) if excerpt else None

    return [line_of(place, match) for place, match in enumerate(found.matches)]
