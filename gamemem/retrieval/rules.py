"""Stage 6: what holds whatever the scores say. Pins, open promises, beliefs and repeats each have one rule."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gamemem.cache.hashing import stable_hash
from gamemem.knowledge.beliefs import Indexes, Mask
from gamemem.prompt.block import Line
from gamemem.prompt.lines import Shown, gist
from gamemem.retrieval import repeats, secrets
from gamemem.retrieval.bearing import bearing
from gamemem.retrieval.excerpts import LONGEST
from gamemem.retrieval.link import NONE, Links, stands_alone
from gamemem.retrieval.mixture import Mixture
from gamemem.retrieval.request import Request
from gamemem.retrieval.score import Scored
from gamemem.retrieval.shortlist import MOST_LINES_BEFORE, Shortlist
from memoryhub.search.corpus import NO_TERM

DECIMALS = 4
LIKELY_CHANGE = 3
STEP = 10.0**-DECIMALS
PRICE_OF_ROOM = 0.6
CHARACTERS_AROUND_A_MEMORY = 20
# Of one fact, or of the same words that were true time and again.
MOST_EARLIER_VALUES = 3
# A copy that the line singles out by its number matches this much better than the latest.
SINGLED_OUT = 1.3
# So many of the best 20 make a crowd. Another match has this share of its leader's keyword score, or of its cosine.
LOOKED_AT, CROWD, MOST_CROWDS = 20, 5, 4
SHARE_OF_KEYWORDS, SHARE_OF_COSINE = 0.4, 0.75


class LeftOut(NamedTuple):
    reason: Literal["outdated", "repeat", "weak", "no_room"]
    by: int = NONE  # the memory that stands for it


@dataclass
class Candidates:
    """By place in the shortlist."""

    memories: list[Shown]
    scores: NDArray[np.float64]
    on_the_line: Mask  # whether it matches at all
    left_out: dict[int, LeftOut] = field(default_factory=dict)
    kept_secret: set[int] = field(default_factory=set)  # nothing brings these
    brings: dict[int, list[int]] = field(default_factory=dict)  # those without which it would mislead
    moves: list[tuple[str, NDArray[np.float64]]] = field(default_factory=list)  # what each rule added to the scores

    def move(self, rule: str, places: Indexes | Mask | slice | list[int], to: NDArray[np.floating]) -> None:
        before, self.scores = self.scores, self.scores.copy()
        self.scores[places] = to.round(DECIMALS)
        self.moves.append((rule, self.scores - before))

    def best_first(self) -> list[int]:
        """Ties go by journal order."""
        return list(np.argsort(-self.scores, kind="stable").tolist())

    def on_offer(self) -> list[int]:
        return [place for place in self.best_first() if place not in self.left_out]


def apply_rules(
    listed: Shortlist, mixture: Mixture, links: Links, scored: Scored, stated: Sequence[Line], request: Request
) -> Candidates:
    configuration = request.configuration
    on_the_line, bears = bearing(scored, listed.indexes, request)
    candidates = Candidates(
        list(listed.memories), np.log(mixture.chances, dtype=np.float64).round(DECIMALS), on_the_line
    )
    keywords, cosines = np.max([(m.keywords[listed.indexes], m.cosines[listed.indexes]) for m in scored.matches], 0)
    if configuration.is_dialogue:
        candidates.move("room taken", slice(None), candidates.scores - price_of_room(listed.lengths))
        _keep_exchanges_whole(candidates, listed, links)
    _leave_out_the_stated(candidates, listed, stated)
    if configuration.folds_repeats:
        _fold_repeats(candidates, listed, keywords)
    _put_crowds_behind(candidates, listed, keywords, cosines)
    is_of_the_date = mixture.evidence[0].signals.get("date named", 0 * keywords) == 1
    candidates.move(
        "on the date named", is_of_the_date, candidates.scores[is_of_the_date] + configuration.worth_of_a_date
    )
    pins = np.flatnonzero([shown.entry.pinned for shown in listed.memories])
    candidates.move("pinned", pins, np.ceil(candidates.scores.max()) + np.arange(1.0, len(pins) + 1))
    _put_beliefs_first(candidates, listed)
    _keep_to_the_story(candidates, listed)
    if not configuration.fills:
        is_a_change = mixture.evidence[0].signals["changes a hit"] > LIKELY_CHANGE
        _hold_back_the_weak(candidates, listed, bears | is_a_change | is_of_the_date, pins)
    if configuration.is_dialogue:
        _keep_secrets(candidates, secrets.uncalled_for(listed, links, scored, request))
    return candidates


def price_of_room(lengths: ArrayLike) -> NDArray[np.float64]:
    price: NDArray[np.float64] = np.log((np.minimum(lengths, LONGEST) + CHARACTERS_AROUND_A_MEMORY) / 100)
    return PRICE_OF_ROOM * price


def _keep_exchanges_whole(candidates: Candidates, listed: Shortlist, links: Links) -> None:
    """A reply comes with the line that it answers, and a question that is asked again with its earlier answer."""
    for place in np.flatnonzero(
        links.needs_line_before.take(listed.indexes[1:]) & (np.diff(listed.indexes) == 1)
    ).tolist():
        candidates.brings[place + 1] = [*candidates.brings.get(place, ()), place][-MOST_LINES_BEFORE:]
    for place in listed.places_of(links.asked_again):
        candidates.brings.setdefault(place, []).append(place + 1)
    candidates.left_out |= dict.fromkeys(listed.places_of(links.on_screen), LeftOut("repeat"))


def _leave_out_the_stated(candidates: Candidates, listed: Shortlist, stated: Sequence[Line]) -> None:
    """What a line from outside the journal says already. A claim never hides an observation."""
    gists = {(line.gist, line.is_claim) for line in stated}
    hashes = {stable_hash(line.gist) for line in stated}
    for place in (place for place, hashed in enumerate(listed.gists.tolist()) if hashed in hashes):
        entry = (shown := candidates.memories[place]).entry
        is_claim, is_plain = entry.is_unverified, not (entry.fact or entry.pinned or shown.hops or shown.is_lie)
        may_repeat = is_plain and (is_claim or not (entry.speaker or entry.secret))
        if may_repeat and (gist(entry.text), is_claim) in gists and (is_claim or stands_alone(entry.text)):
            candidates.left_out[place] = LeftOut("repeat")


def _fold_repeats(candidates: Candidates, listed: Shortlist, keywords: NDArray[np.float32]) -> None:
    """Copies with no change between them are given once, as the latest, which takes their best score."""
    scores = candidates.scores.copy()
    latest_of_run: dict[int, int] = {}
    runs_of_form: dict[int, list[int]] = {}
    wordings = listed.wordings.copy()
    wordings[list(candidates.left_out)] = NO_TERM
    for place, form, run, count in reversed(repeats.runs_of(listed.copies, listed.indexes, wordings)):
        shown = candidates.memories[place]
        if place in candidates.left_out or place in candidates.brings or shown.entry.pinned:
            continue
        latest = latest_of_run.setdefault(run, place)
        if latest == place:
            candidates.memories[place] = shown._replace(times=count) if count > 1 else shown
            later = runs_of_form.setdefault(form, [])
            # Alone, it would hide that the same was true again later.
            again = [each for each in later if gist(listed.memories[each].entry.text) == gist(shown.entry.text)]
            if len(again) >= MOST_EARLIER_VALUES:
                candidates.left_out[place] = LeftOut("repeat", again[0])
            elif again:
                candidates.brings[place] = again[:1]
            later.append(place)
        elif keywords[place] <= SINGLED_OUT * keywords[latest]:
            candidates.left_out[place] = LeftOut("repeat", latest)
            scores[latest] = max(scores[latest], scores[place])
    candidates.move("best of its repeats", slice(None), scores)


def _put_crowds_behind(
    candidates: Candidates, listed: Shortlist, keywords: NDArray[np.float32], cosines: NDArray[np.float32]
) -> None:
    """Of many that say nearly the same, all but the best and the latest follow the other matches."""
    places = np.array(candidates.on_offer(), np.intp)
    for _ in range(MOST_CROWDS):
        best = listed.wordings[places[:LOOKED_AT]]
        leaders = places[:LOOKED_AT][repeats.are_alike(best, best).sum(axis=1) >= CROWD]
        if not len(leaders):
            return
        leader, scores = leaders[0], candidates.scores
        [is_alike] = repeats.are_alike(listed.wordings[leaders[:1]], listed.wordings[places])
        crowd, places = places[is_alike], places[~is_alike]
        matches = (keywords > 0) & (keywords >= SHARE_OF_KEYWORDS * keywords[leader])
        matches |= (cosines > 0) & (cosines >= SHARE_OF_COSINE * cosines[leader])
        if len(rivals := places[matches[places]]):
            rest = crowd[(crowd != leader) & (crowd != crowd.max())]
            # They keep their order, closed up so as to stay ahead of what does not match.
            behind = scores[rivals].min() - STEP - (scores[leader] - scores[rest]).clip(min=0) / 100
            candidates.move("a repeat", rest, np.minimum(scores[rest], behind))


def _put_beliefs_first(candidates: Candidates, listed: Shortlist) -> None:
    """A belief stands above all else of its fact, and a later claim just below it. A few earlier values may follow."""
    scores = candidates.scores.copy()
    values: dict[int, dict[str, int]] = {}  # by belief
    of_facts = set(np.flatnonzero(listed.beliefs != NONE).tolist())
    for place in filter(of_facts.__contains__, candidates.best_first() if of_facts else ()):
        shown, belief, claim = candidates.memories[place], listed.beliefs.item(place), listed.later_claims.item(place)
        if belief not in values:
            values[belief] = {gist(candidates.memories[belief].entry.text): belief}
            if place != belief or claim != NONE:
                scores[belief] = candidates.scores[place] + 2 * STEP
            if claim != NONE:
                scores[claim] = candidates.scores[place] + STEP
        if place != belief and not shown.is_unsettled:
            candidates.brings[place] = [belief, *candidates.brings.get(place, ())]
        if shown.is_outdated and not shown.entry.pinned:
            has_room = len(values[belief]) <= MOST_EARLIER_VALUES
            if not has_room or values[belief].setdefault(gist(shown.entry.text), place) != place:
                candidates.left_out[place] = LeftOut("outdated", belief)
    candidates.move("best of its fact", slice(None), scores)


def _keep_to_the_story(candidates: Candidates, listed: Shortlist) -> None:
    """A liar never gets the truth without the story that was told."""
    for place in np.flatnonzero(listed.stories != NONE).tolist():
        if (story := listed.stories.item(place)) != place:
            candidates.brings[place] = [*candidates.brings.get(place, ()), story]


def _keep_secrets(candidates: Candidates, kept: set[int]) -> None:
    """What a secret has outdated would mislead without it."""
    candidates.kept_secret = kept
    candidates.left_out |= dict.fromkeys(kept - candidates.left_out.keys(), LeftOut("weak"))
    for place, brought in candidates.brings.items() if kept else ():
        if candidates.memories[place].is_outdated and not kept.isdisjoint(brought):
            candidates.left_out.setdefault(place, LeftOut("weak"))
        brought[:] = [each for each in brought if each not in kept]


def _hold_back_the_weak(candidates: Candidates, listed: Shortlist, bears: Mask, pins: Indexes) -> None:
    """An open promise has its own share of the room, and takes more only as a match."""
    bears = np.append(np.where([shown.is_unsettled for shown in listed.memories], candidates.on_the_line, bears), False)
    bears[pins] = True
    of_facts = np.flatnonzero(bears[:-1] & (listed.beliefs != NONE))
    bears[listed.beliefs[of_facts]] = bears[listed.later_claims[of_facts]] = True
    candidates.left_out = dict.fromkeys(np.flatnonzero(~bears[:-1]).tolist(), LeftOut("weak")) | candidates.left_out
