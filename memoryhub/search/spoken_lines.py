"""A memory's vectors. That of "Name: words" is worked out from the words' own, which a dialogue's queries need anyway.

The constants are fitted to what the default model gives for the whole line, and reach a cosine of 0.92 with it.
A journal may hold vectors of both kinds, since they rank alike.
"""

import math
import re

import numpy as np

from memoryhub.search.calibration import unit
from memoryhub.search.embedder import Embedder
from memoryhub.search.packing import Vectors, snap

_DEFAULT_MODELS_IDENTITY = "d8c4827e191a1950"
# A new name takes three runs of the model, and a time, a count or a clause would be a new one in each line.
_SPOKEN = re.compile(r"((?:[^\d\s:]{1,20} ){0,2}[^\d\s:]{1,20}): (.+)", re.DOTALL)
# A name's vector is what it adds to these: read alone, it would make each line like a greeting.
_SAMPLE_WORDS = ("The stapler is broken.", "Did you bring my invoice?", "We had tofu at noon.")
# With less, a trace of their topics stays in the name, and small talk calls for a secret more often.
_SHARE_OF_THE_SAMPLE = 0.9
# The name weighs this much, and more the shorter the words are.
_LEAST_WEIGHT, _WEIGHT_BESIDE_ONE_CHARACTER = 0.3, 7


def embed_memory(embedder: Embedder, text: str, *, in_bulk: bool = False) -> Vectors:
    """`text` is an `embedding_text`. Unless `in_bulk`, the embedder keeps the words' vector for the queries to come."""
    if embedder.identity != _DEFAULT_MODELS_IDENTITY or not embedder.is_one_short_passage(text):
        return embedder.embed(text)
    name, words = spoken.groups() if (spoken := _SPOKEN.fullmatch(text)) else ("", text)
    vectors = embedder.embed(words) if in_bulk else embedder.embed_query(words)[None]
    if not name:
        return vectors
    added = [
        embedder.embed_query(f"{name}: {sample}") - _SHARE_OF_THE_SAMPLE * embedder.embed_query(sample)
        for sample in _SAMPLE_WORDS
    ]
    weight = _LEAST_WEIGHT + _WEIGHT_BESIDE_ONE_CHARACTER / math.sqrt(len(words))
    return snap(unit(vectors + weight * np.mean(added, axis=0, dtype=np.float64)))
