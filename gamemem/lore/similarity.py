"""Whether a similarity is real.

A model finds any two texts alike in a language that it does not know. So a match must also beat what both texts
have in common with a sentence that says nothing.
"""

from functools import cache

import numpy as np

from memoryhub.search.embedder import Embedder
from memoryhub.search.packing import Vectors

LEAST_SIMILARITY = 0.32
LEAST_MARGIN = 0.1
SMALL_TALK = (
    "What do you think about that?",
    "Yes, I suppose that is so.",
    "Привет, как у тебя дела сегодня?",
    "Что вы об этом думаете?",
    "Они сказали, что скоро всё будет готово.",
    "今日はお元気ですか。",
    "それについてどう思いますか。",
    "你今天好吗？",
    "他们说很快就会准备好的。",
    "오늘 어떻게 지내세요?",
    "Hola, ¿cómo estás hoy?",
    "Dijeron que pronto estaría todo listo.",
    "Sie sagten, dass bald alles fertig sein wird.",
    "Ils ont dit que tout serait bientôt prêt.",
    "كيف حالك اليوم؟",
    "Πώς είσαι σήμερα;",
)


def is_real(embedder: Embedder, query: Vectors, passage: Vectors) -> bool:
    small_talk = _small_talk(embedder)
    background = np.minimum(small_talk @ query, small_talk @ passage).max()
    return bool(query @ passage >= max(LEAST_SIMILARITY, background + LEAST_MARGIN))


@cache
def _small_talk(embedder: Embedder) -> Vectors:
    return np.stack([embedder.embed_query(text) for text in SMALL_TALK])
