"""Stage 3: the named signals that are cheap enough for every visible memory, and a first chance for each."""

from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from gamemem.prompt.times import Now
from gamemem.retrieval.link import Links
from gamemem.retrieval.mixture import NOTHING, Evidence, Mixture
from gamemem.retrieval.request import Request
from gamemem.retrieval.signals import dialogue, importance, time, traits
from gamemem.retrieval.signals.match import Match, has
from gamemem.retrieval.visible import Signal, Signals, Visible
from gamemem.retrieval.weights import Directions
from memoryhub.search.reading import languages
from memoryhub.search.reading.line import read_line, read_question
from memoryhub.search.reading.queries import shorten
from memoryhub.search.words import Cue

MEMORIES_TELLING_THE_LANGUAGE = 8


class Scored(NamedTuple):
    matches: list[Match]  # one for each query
    traits: list[dict[str, float]]  # the same
    signals: Signals  # whatever the query
    chances: Signal
    term_counts: Signal
    now: Now | None = None
    chance_of_nothing: float = 0


def score(visible: Visible, links: Links, request: Request) -> Scored:
    messages, npc_name, player_name, given_now, time_label = request.dialogue
    is_dialogue = request.configuration.is_dialogue
    said = [message.text for message in reversed(messages)] or [request.queries[0].text]
    latest = (visible.entry(index).text for index in range(visible.count)[::-1][:MEMORIES_TELLING_THE_LANGUAGE])
    language = languages.language_of(map(shorten, chain(said, latest)))
    reader = partial(read_line, player_name=player_name, npc_name=npc_name) if is_dialogue else read_question
    read = cache(partial(reader, language=language))
    queries = [query for query in request.queries if query.role != "earlier"]
    matches = [Match(visible, links, query, read(query.speech or query.text), request.embedder) for query in queries]

    lengths, cues = visible.read(visible.corpus.lengths), visible.read(visible.corpus.cues)
    # These help to choose among many memories on one topic. Among few, they would only upset a plain match.
    signals: Signals = {
        "length": np.log1p(np.minimum(lengths, importance.FULL_LENGTH), dtype=np.float32) * visible.crowding,
        "ends on a question": has(cues, Cue.ENDS_ASKING) * np.float32(visible.crowding),
    }
    now, counts, by_query = None, np.empty(0, np.float32), list(map(traits.of_query, matches))
    if is_dialogue:
        line, now, counts = (
            read(request.queries[0].speech or said[0]),
            time.present_of(visible, given_now, time_label),
            importance.term_counts(visible),
        )
        directions = request.weights.directions
        if directions.model != request.model or language != languages.DEFAULT_LANGUAGE:
            directions = Directions()
        signals |= dialogue.of_memories(visible, links, request, line, now, counts, directions)
        signals |= dialogue.across_queries(matches, signals["tells of a change"])
        by_query = [
            own | traits.of_line(line, matches, match, signals, directions)
            for own, match in zip(by_query, matches, strict=True)
        ]
    evidence = [Evidence(m.query.role, own, m.signals | signals) for m, own in zip(matches, by_query, strict=True)]
    mixture = Mixture(evidence, visible.crowding, request)
    return Scored(matches, by_query, signals, mixture.chances, counts, now, mixture.needs().get(NOTHING, 0))
