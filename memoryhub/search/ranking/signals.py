"""The named signals of one query: cheap ones for every visible memory, and closer ones for a shortlist."""

import numpy as np

from memoryhub.search.neighbours import NONE
from memoryhub.search.packing import Vectors
from memoryhub.search.ranking.dates import asks_when, named_period
from memoryhub.search.ranking.keywords import match_keywords
from memoryhub.search.ranking.meaning import match_meaning
from memoryhub.search.ranking.speakers import match_speakers
from memoryhub.search.ranking.view import Indexes, Signal, View
from memoryhub.search.words import Cue, split_words, terms_of

# A signal that does not apply to the query is left out, which is the same as zeros.
Signals = dict[str, Signal]

MOST_CHARACTERS = 2000
MOST_TERMS = 64

REACH = 5
SCENE_GAP_SECONDS = 6 * 3600
# What was said just before a memory tells more about it than what follows.
_STEPS = np.arange(-REACH, REACH + 1)[:, None]
_CLOSENESS = (0.6 ** np.where(_STEPS < 0, -_STEPS, 1.7 * _STEPS)).astype(np.float32)

# A standard deviation of meaning, as a keyword score, where the two are joined into one match.
MEANING_AS_KEYWORDS = 0.4
# Habits of speech help to choose among many memories on one topic. In a journal of this size they count for half.
CROWD = 100
FULL_LENGTH = 24


class Evidence:
    """What one query finds in a view."""

    def __init__(self, view: View, text: str, vector: Vectors | None) -> None:
        if len(text) > MOST_CHARACTERS:
            text = f"{text[: MOST_CHARACTERS // 2]} {text[-MOST_CHARACTERS // 2 :]}"
        words = split_words(text)
        terms = list(dict.fromkeys(terms_of(words)))
        del terms[MOST_TERMS // 2 : -MOST_TERMS // 2]

        self.view = view
        self.asks_when = asks_when(text)
        self.period = named_period(text)
        self.speakers = match_speakers(view, words)
        self.keywords = match_keywords(view, terms, self.speakers.spoken)
        self.meaning = match_meaning(view, vector, self.keywords.scores)
        self.match = self.keywords.scores
        self.crowding = view.count / (view.count + CROWD)

        self.own: Signals = {"keywords": self.keywords.scores[:-1]}
        if self.meaning is not None:
            self.match = self.match + MEANING_AS_KEYWORDS * self.meaning
            self.own["meaning"] = self.meaning[:-1]
        if self.speakers.spoken:
            self.own["speaker named"] = self.speakers.scores[:-1]
        if self.period:
            self.since_period = self.period.days_since_start(view.days)
            self.own["date named"] = self.period.closeness(self.since_period)
        self.own["length"] = self.crowding * np.log1p(np.minimum(view.lengths[:-1], FULL_LENGTH))

    def of_all(self) -> Signals:
        """Signals for every index, by which the shortlist is chosen."""
        view, match = self.view, self.match
        before = match.take(view.before)
        nearby = np.maximum(np.maximum(before, match.take(view.after)), match)
        nearby[-1] = 0
        wider = np.maximum(np.maximum(nearby.take(view.before), nearby.take(view.after)), nearby)
        return self.own | {"match just before": self.crowding * before[:-1], "best match nearby": wider[:-1]}

    def of_shortlist(self, shortlist: Indexes) -> Signals:
        """Signals that read each shortlisted memory in its scene."""
        view, corpus = self.view, self.view.corpus
        windows = view.windows(shortlist, REACH)
        window_rows = view.rows[windows]
        seconds = corpus.seconds.values[window_rows]
        in_scene = (windows != NONE) & ~(np.abs(seconds - seconds[REACH]) > SCENE_GAP_SECONDS)
        closeness = _CLOSENESS * in_scene
        matches = self.match[windows] * in_scene
        cues = corpus.cues.values[window_rows[REACH]]
        follows_question = corpus.cues.values[window_rows[REACH - 1]] & Cue.ASKS.value > 0

        signals = {name: signal[shortlist] for name, signal in self.own.items()}
        signals["keywords nearby"] = self.keywords.in_windows(windows, closeness)
        signals["best match nearby"] = matches.max(axis=0)
        signals["answers a matching question"] = matches[REACH - 1] * follows_question
        if self.meaning is not None:
            signals["meaning nearby"] = (self.meaning[windows] * closeness).sum(axis=0) / closeness.sum(axis=0)
        if self.period:
            signals["relative date"] = self.period.is_meant(self.since_period[shortlist], cues).astype(np.float32)

        habits = {
            "ends on a question": cues & Cue.ENDS_ASKING.value > 0,
            "speaks of self": (cues & Cue.FIRST_PERSON.value > 0) * self.speakers.scores[shortlist],
            "opens a scene": ((windows[:REACH] != NONE) & ~in_scene[:REACH]).sum(axis=0) / REACH,
        }
        if self.asks_when:
            habits["tells when"] = cues & Cue.TELLS_TIME.value > 0
        return signals | {name: habit * np.float32(self.crowding) for name, habit in habits.items()}
