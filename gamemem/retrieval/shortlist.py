"""Stage 4: the best few dozen, and whatever they may bring along, copied out so that the game's lock can go.

From here on, a memory is named by its place in the shortlist.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gamemem.knowledge.beliefs import NO_MEMORY, Indexes, Mask
from gamemem.prompt.lines import Shown
from gamemem.retrieval.link import NONE, Links
from gamemem.retrieval.repeats import NO_COPIES, Copies, are_alike, copies_of
from gamemem.retrieval.request import Request
from gamemem.retrieval.score import Scored
from gamemem.retrieval.visible import Visible
from memoryhub.core.ids import EVERYONE
from memoryhub.search.scan import Coarse

BEST = 96
# So many more are taken of those that are unlike the best, and of those short enough for a small budget.
OF_ANOTHER_KIND = 16
LOOKED_AT_FOR_ANOTHER_KIND = 2000
MOST_LINES_BEFORE = 3
USUAL_IMPORTANCE = 0.5


@dataclass(frozen=True)
class Shortlist:
    """Lists and arrays are by place, in journal order."""

    indexes: Indexes
    memories: list[Shown]
    lengths: NDArray[np.int32]  # of speaker and text, in characters
    wordings: NDArray[np.int32]
    speakers: NDArray[np.int32]
    gists: NDArray[np.int64]  # hashed
    passages: Indexes  # where each one's vectors start in `vectors`, and how many it has
    vectors: Coarse  # of the whole game. Rows are only ever added to it.
    copies: Copies
    beliefs: Indexes  # the place of the belief about each one's fact, or `NONE`
    later_claims: Indexes  # the same, of the claim that came after it
    stories: Indexes  # the same, of the last lie about it
    unsettled: list[int]  # this player's open promises, the most important first
    crowding: float

    def places(self, indexes: Indexes) -> Indexes:
        """`NONE` for one that is not there."""
        return _places(self.indexes, indexes)

    def places_of(self, indexes: list[int]) -> list[int]:
        """Of those that are there."""
        return [place for place in self.places(np.array(indexes, np.intp)).tolist() if place != NONE] if indexes else []


def shortlist(visible: Visible, links: Links, scored: Scored, request: Request) -> Shortlist:
    arrays, corpus, beliefs = visible.arrays, visible.corpus, visible.beliefs
    # The last of many copies stands for them all, so the others should not take the places.
    last_copies = np.zeros(visible.forms.max() + 1, np.intp)
    last_copies[visible.forms] = np.arange(visible.count)
    chances = scored.chances / visible.copies
    chances[last_copies] = scored.chances[last_copies]
    best = best_indexes(chances, max(BEST, 2 * request.most_memories))
    unsettled = _unsettled(visible, request)
    pins = np.flatnonzero(visible.read(arrays.pinned))[-request.most_memories :]

    is_in = np.zeros(visible.count + 1, bool)  # `NONE` marks the last slot
    for indexes in (best, unsettled, pins, np.add(links.asked_again, 1).astype(np.intp)):
        is_in[indexes] = True
    if len(best) < visible.count:
        is_in[_of_another_kind(visible, chances, best, request)] = True
    if request.configuration.takes_neighbours:
        is_in[links.windows(np.flatnonzero(is_in[:-1]), reach=1)] = True
    is_in[last_copies.take(visible.forms[is_in[:-1]])] = True
    for _ in range(MOST_LINES_BEFORE):
        is_in[:-2] |= is_in[1:-1] & links.needs_line_before[1:]
    if len(beliefs.indexes):
        is_in[beliefs.standing_with(np.flatnonzero(is_in[:-1]))] = True

    indexes = np.flatnonzero(is_in[:-1])
    believed, later_claims, stories = _places(indexes, beliefs.standing_with(indexes))
    return Shortlist(
        indexes,
        visible.all_shown(indexes),
        lengths=visible.read(arrays.lengths, indexes),
        wordings=visible.read(corpus.wordings, indexes),
        speakers=visible.read(corpus.speakers, indexes),
        gists=visible.read(arrays.gists, indexes),
        passages=np.array([visible.read(each, indexes) for each in (corpus.first_passages, corpus.passage_counts)]).T,
        vectors=corpus.vectors.values,
        copies=copies_of(visible, indexes) if request.configuration.folds_repeats else NO_COPIES,
        beliefs=believed,
        later_claims=later_claims,
        stories=stories,
        unsettled=indexes.searchsorted(unsettled).tolist(),
        crowding=visible.crowding,
    )


def best_indexes(scores: NDArray[np.floating], count: int) -> Indexes:
    """Where the `count` best scores are. Of equals, the earliest are taken."""
    if len(scores) <= count:
        return np.arange(len(scores))
    least = np.partition(scores, -count)[-count]
    better = np.flatnonzero(scores > least)
    return np.concatenate((better, np.flatnonzero(scores == least)[: count - len(better)]))


def _unsettled(visible: Visible, request: Request) -> Indexes:
    """No more than can fit, however many there are."""
    indexes, viewer, people = visible.beliefs.open, request.viewer, visible.arrays.people
    if not len(indexes) or not request.configuration.unsettled_share:
        return indexes[:0]
    if viewer.player != EVERYONE:
        is_theirs: Mask = visible.among(people.concerning(viewer.player_ids)) | ~visible.read(people.is_about_somebody)
        indexes = indexes[is_theirs.take(indexes)]
    importances = np.nan_to_num(visible.read(visible.arrays.importances, indexes), nan=USUAL_IMPORTANCE)
    return indexes[np.lexsort((-indexes, -importances))[: request.most_memories]]


def _of_another_kind(visible: Visible, chances: NDArray[np.floating], best: Indexes, request: Request) -> Indexes:
    leader, others = np.array([chances.argmax()]), best[:0]

    def like_the_leader(indexes: Indexes) -> Mask:
        wordings, facts = visible.corpus.wordings, visible.arrays.facts.numbers
        [fact], [is_alike] = (
            visible.read(facts, leader),
            are_alike(visible.read(wordings, leader), visible.read(wordings, indexes)),
        )
        is_like: Mask = is_alike | ((visible.read(facts, indexes) == fact) & (fact > 0))
        return is_like

    if like_the_leader(best).sum() > len(best) / 2:
        others = best_indexes(chances, LOOKED_AT_FOR_ANOTHER_KIND)
        others = others[~like_the_leader(others)]
    if not (fits := visible.read(visible.arrays.lengths) < request.room.least).all():
        others = np.union1d(others, np.flatnonzero(fits))
    return others[best_indexes(chances.take(others), OF_ANOTHER_KIND)]


def _places(shortlisted: Indexes, indexes: Indexes) -> Indexes:
    places = shortlisted.searchsorted(indexes)
    return np.where((indexes != NO_MEMORY) & (shortlisted.take(places, mode="clip") == indexes), places, NONE)
