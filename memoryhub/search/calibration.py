"""Learns from a model's own output what its similarities mean. Needs no Django."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]

# Each question is answered by its text, in other words, and has nothing to do with any other.
PROBES = (
    ("Who rules this land?", "The queen has sat on the throne for thirty years."),
    ("Where can I get a blade mended?", "The smith repairs swords in his forge by the gate."),
    ("Is it safe to drink here?", "The well was poisoned last spring."),
    ("What do people eat?", "Barley bread and smoked eel are the usual supper."),
    ("How do I get to the island?", "A ferry crosses the strait twice a day."),
    ("Will the weather hold?", "Storms blow in from the west every autumn."),
    ("Who can cure my fever?", "An old healer brews remedies from willow bark."),
    ("What do you pray to?", "The temple honours a goddess of the moon."),
    ("How much does a room cost?", "The inn charges four coppers a night."),
    ("Why did the engine stop?", "The ship's reactor ran out of fuel."),
    ("Who took the necklace?", "A burglar stole the jewels on Tuesday."),
    ("What hunts in the woods?", "Wolves prowl the forest after dark."),
    ("When is the exam?", "Students sit their final test in June."),
    ("Did she ever marry?", "Her wedding to the miller was called off."),
    ("Who won the war?", "The northern army surrendered after a long siege."),
    ("Can you play us a tune?", "The bard carries a lute, and knows many songs."),
    ("What is dug up here?", "The mines yield silver and tin."),
    ("Can anyone cast spells?", "Sorcery is taught in secret to a few apprentices."),
    ("What happens to criminals?", "The judge sends convicts to the dungeon."),
    ("Where is he buried?", "His grave lies in the cemetery behind the chapel."),
    ("How do I log in?", "The terminal asks for a password."),
    ("What should I wear?", "Guests dress in silk gowns and masks."),
    ("How was the harvest?", "Blight ruined half of the farmers' wheat."),
    ("Do you have any pets?", "A ginger cat sleeps on my doorstep."),
)
# Some models put all texts close together. From here on, what they have in common is taken out.
CROWDED = 0.2
# A similarity is real this many standard deviations above that of texts that have nothing to do with each other.
DEVIATIONS = 3.3
# Without a file that names the pooling, the first token must tell texts apart this much better than the mean does.
CLEARLY_BETTER = 1.25


class Calibration(NamedTuple):
    least_similarity: float
    # Of related texts above unrelated ones, in standard deviations.
    separation: float
    query_centre: Rows | None = None
    text_centre: Rows | None = None


def calibrate(of_query: Callable[[str], Rows], of_text: Callable[[str], Rows]) -> Calibration:
    """Raises `ValueError` for a model that tells no texts apart."""
    queries = unit(np.stack([of_query(question) for question, _ in PROBES]))
    texts = unit(np.stack([of_text(answer) for _, answer in PROBES]))
    if not np.isfinite(texts).all() or np.allclose(texts, texts[0], atol=1e-4):
        raise ValueError("it gives every text the same vector, or one that is not a number")
    centres: tuple[Rows, ...] = ()
    if _unrelated(queries @ texts.T).mean() > CROWDED:
        centres = queries.mean(axis=0), texts.mean(axis=0)
        queries, texts = unit(queries - centres[0]), unit(texts - centres[1])
    similarities = queries @ texts.T
    usual, spread = _unrelated(similarities).mean(), _unrelated(similarities).std()
    separation = (similarities.diagonal().mean() - usual) / spread
    return Calibration(round(float(usual + DEVIATIONS * spread), 2), float(separation), *centres)


def unit(vectors: Rows) -> Rows:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1.0))


def _unrelated(similarities: Rows) -> Rows:
    return similarities[~np.eye(len(similarities), dtype=bool)]
