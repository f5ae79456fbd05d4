"""A viewer's memories as candidates: marked for what they are, kept with their beliefs, and cut where too long."""

from collections.abc import Sequence

from gamemem.prompt.budget import Size
from gamemem.prompt.layouts import Layout
from gamemem.prompt.lines import RESTS_ON_A_CLAIM, Shown, one_line
from gamemem.recall.candidates import Candidates
from gamemem.recall.known import Known
from gamemem.recall.scores import Scores
from gamemem.recall.search import Search
from memoryhub.search import excerpts
from memoryhub.search.corpus import embedding_text
from memoryhub.search.neighbours import Links
from memoryhub.search.ranking import Ranking

# Of the cosine that lore needs. A memory is shorter, and has a speaker's name in it.
SHARE_OF_LEAST_SIMILARITY = 0.8


def least_cosine(search: Search) -> float:
    return SHARE_OF_LEAST_SIMILARITY * search.embedder.least_similarity if search.embedder else 1


class KnownCandidates(Candidates):
    def __init__(
        self, known: Known, search: Search, ranking: Ranking, scores: Scores, links: Links, layout: Layout, room: Size
    ) -> None:
        super().__init__(scores.values, known.read(known.arrays.lengths), links, self._as_known, layout)
        self._known = known
        self._search = search
        self._ranking = ranking
        self._room = room

    def rests_on(self, index: int) -> int | None:
        if not self._known.entry(index).fact:
            return None
        belief, *_ = self._known.beliefs.standing_with(index)
        return None if belief == index or self.shown(index).is_unsettled else belief

    def companions(self, index: int) -> Sequence[int]:
        belief = self.rests_on(index)
        return () if belief is None else (belief,)

    def cannot_fit(self, index: int, room: Size) -> bool:
        text = self.shown(index).entry.text if index in self._shown else self._known.entry(index).text
        return len(text) > room.least and not excerpts.is_worth_cutting(text, room.least, self._room.least)

    def shorten(self, index: int, excess: Size) -> bool:
        shown, entry = self.shown(index), self._known.entry(index)
        room = Size.of(one_line(shown.entry.text)) - excess
        if not excerpts.is_worth_cutting(entry.text, room.least, self._room.least) or not self._is_wanted(index):
            return False
        # Whatever is cut, a summary must still say that it rests on a claim.
        opening = RESTS_ON_A_CLAIM if entry.kind == "summary" and entry.is_unverified else ""
        excerpt = excerpts.best_excerpt(
            entry.text.removeprefix(opening),
            self._search.queries,
            self._closeness(index),
            fits=lambda part: Size.of(one_line(opening + part)).fits(room),
        )
        if excerpt:
            self._shown[index] = shown._replace(entry=entry._replace(text=opening + excerpt), is_excerpt=True)
        return bool(excerpt)

    def _is_wanted(self, index: int) -> bool:
        entry, ranking = self._known.entry(index), self._ranking
        is_match = ranking.keywords[index] > 0 or ranking.cosines[index] >= least_cosine(self._search)
        return bool(is_match or entry.pinned or entry.fact)

    def _closeness(self, index: int) -> list[float]:
        corpus, row, entry = self._known.arrays.corpus, self._known.rows[index], self._known.entry(index)
        first, count = corpus.first_passages.values[row], corpus.passage_counts.values[row]
        text, vectors = embedding_text(entry.speaker, entry.text), corpus.vectors.values[first : first + count]
        return excerpts.closeness_by_sentence(self._search.embedder, text, vectors, self._search.queries)

    def _as_known(self, index: int) -> Shown:
        shown = self._known.as_heard(index)
        if shown.entry.fact:
            beliefs = self._known.beliefs
            is_unsettled = shown.entry.open and index in beliefs.open
            shown = shown._replace(is_outdated=beliefs.is_outdated(index), is_unsettled=is_unsettled)
        return shown._replace(is_private=True) if self._search.viewer.is_party and shown.entry.player else shown
