"""Whether a similarity is real.

A model finds any two texts alike in a language that it does not know. So a match must either share words, or be in
a language that the model can read and beat what both texts have in common with a sentence that says nothing.
"""

from functools import cache

import numpy as np

from memoryhub.search.embedder import Embedder
from memoryhub.search.packing import Vectors
from memoryhub.search.words import split_words

# Of the model's least similarity.
SHARE_AS_MARGIN = 0.3125
SMALL_TALK = (
    "What do you think about that?",
    "Yes, I suppose that is so.",
    "Hola, ¿cómo estás hoy?",
    "Dijeron que pronto estaría todo listo.",
    "Sie sagten, dass bald alles fertig sein wird.",
    "Ils ont dit que tout serait bientôt prêt.",
    "Họ nói rằng mọi thứ sẽ sớm xong.",
)

WORDS_SAMPLED = 30
LEAST_SHARE_KNOWN = 0.6
LEAST_SHARE_OF_LETTERS = 1 / 3
PLAINLY_ENGLISH = frozenset("the and of with from that this his they their were".split())
# A model that finds all of these alike was trained on many languages, however it splits their words.
ONE_THOUGHT = ("The king has three daughters.", "Król ma trzy córki.", "राजा की तीन बेटियाँ हैं।")


def is_real(embedder: Embedder, query: Vectors, passage: Vectors) -> bool:
    small_talk = _small_talk(embedder)
    background = np.minimum(small_talk @ query, small_talk @ passage).max()
    least = embedder.least_similarity
    return bool(query @ passage >= max(least, background + SHARE_AS_MARGIN * least))


def can_read(embedder: Embedder, text: str) -> bool:
    """Names are left out: a model knows few of a game's, in any language."""
    without_names = " ".join(word for word in text.split() if not word[0].isupper())
    words = [word.partition("'")[0] for word in split_words(without_names or text)[:WORDS_SAMPLED]]
    known = [word for word in words if embedder.knows(word)]
    is_mostly_known = sum(map(len, known)) > LEAST_SHARE_KNOWN * sum(map(len, words))
    return is_mostly_known or not PLAINLY_ENGLISH.isdisjoint(known) or _is_multilingual(embedder)


def shares_words(asked: frozenset[str], terms: frozenset[str]) -> bool:
    """Counted in letters, since in a language without a stop list the short words are the empty ones."""
    return sum(map(len, asked & terms)) > LEAST_SHARE_OF_LETTERS * sum(map(len, asked))


@cache
def _small_talk(embedder: Embedder) -> Vectors:
    return np.stack([embedder.embed_query(text) for text in SMALL_TALK])


@cache
def _is_multilingual(embedder: Embedder) -> bool:
    english, *translations = map(embedder.embed_query, ONE_THOUGHT)
    return all(english @ translation > 0.5 for translation in translations)
