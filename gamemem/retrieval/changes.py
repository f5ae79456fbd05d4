"""Which later memory changes what a hit says, where no `fact` tells."""

import numpy as np

from gamemem.knowledge.beliefs import Indexes
from gamemem.retrieval.link import NONE, Links
from gamemem.retrieval.repeats import shared_terms
from gamemem.retrieval.score import Scored
from gamemem.retrieval.shortlist import Shortlist, best_indexes
from gamemem.retrieval.visible import Signal, Signals
from gamemem.retrieval.weights import weigh
from memoryhub.search import scan
from memoryhub.search.corpus import NO_SPEAKER

HITS = 8
UNCHANGED = "unchanged"
_OF_THE_LATER = (
    "copies",
    "not routine",
    "weight of the scene",
    "tells of a change",
    "reads as a value",
    "age",
    "ends on a question",
)


def of_changes(listed: Shortlist, links: Links, scored: Scored, fitted: dict[str, float]) -> Signals:
    """The best hits pass their chance on to what may have changed them."""
    hits, strengths, pairs = of_the_best_hits(listed, links, scored)
    scores = weigh(pairs, fitted)
    odds = np.exp(np.minimum(scores - fitted[UNCHANGED], 30)) * (np.arange(scores.shape[1]) > hits[:, None])
    chances = odds / (1 + odds.sum(axis=1, keepdims=True))
    changed = np.zeros(scores.shape[1], np.float32)
    changed[hits] = chances.sum(axis=1)
    return {"changes a hit": np.log1p(1000 * np.einsum("h,hm->m", strengths, chances)), "changed since": changed}


def of_the_best_hits(listed: Shortlist, links: Links, scored: Scored) -> tuple[Indexes, Signal, Signals]:
    """Their places, their strengths, and signals by hit and memory. One with a `fact` needs no guess."""
    indexes, scenes = listed.indexes, links.scenes.take(listed.indexes)
    match = np.max([match.strength.take(indexes) for match in scored.matches], axis=0).clip(0, 1)
    strengths = scored.chances.take(indexes) * match * (listed.beliefs == NONE)
    hits = best_indexes(strengths, HITS)
    pairs = {name: scored.signals[name].take(indexes) for name in _OF_THE_LATER if name in scored.signals}
    pairs |= {f"the hit's {name}": pairs[name][hits, None] for name in ("age", "reads as a value") if name in pairs}
    rarities = 1 / np.sqrt(np.maximum(scored.term_counts[listed.wordings[hits]], 1))
    speakers = np.where(listed.speakers == NO_SPEAKER, -1 - np.arange(len(indexes)), listed.speakers)
    pairs |= {
        "like words": np.log1p(3 * shared_terms(listed.wordings[hits], listed.wordings, rarities)),
        "same speaker": speakers == speakers[hits, None],
        "same scene": scenes == scenes[hits, None],
        "its match": match,
    }
    firsts, counts = listed.passages.T
    if counts[hits].all():
        vectors = listed.vectors.take(firsts, axis=0)
        cosines = scan.cosines_between(vectors[hits], vectors) * (counts > 0)
        meaning = (cosines - cosines.mean(axis=1, keepdims=True)) / np.maximum(cosines.std(axis=1, keepdims=True), 0.05)
        pairs["like meaning"] = meaning = meaning * (np.arange(len(indexes)) > hits[:, None])
        opens = np.diff(scenes, prepend=-1) != 0
        best_by_scene = np.maximum.reduceat(meaning, np.flatnonzero(opens), axis=1)
        pairs["like meaning in the scene"] = best_by_scene.take(opens.cumsum() - 1, axis=1)
    shape = (len(hits), len(indexes))
    return hits, strengths[hits], {name: np.broadcast_to(signal, shape) for name, signal in pairs.items()}
