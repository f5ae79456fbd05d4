"""Forms search questions from a dialogue."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

# The latest line is what the NPC must answer. The two before it tell what "it" and "there" mean.
WEIGHTS_BY_RULE = (1, 0.1, 0.03)


class Questions(NamedTuple):
    texts: Sequence[str]
    weights: Sequence[float]


def form_questions(messages: Sequence[Mapping[str, str]]) -> Questions:
    latest_first = dict.fromkeys(message["text"] for message in reversed(messages))
    return Questions(list(latest_first)[: len(WEIGHTS_BY_RULE)], WEIGHTS_BY_RULE)
