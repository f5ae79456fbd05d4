"""What each signal is worth. `benchmarks/fit_ranker.py` writes the file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True, slots=True)
class Weights:
    first_pass: Mapping[str, float]
    shortlist: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Model:
    with_meaning: Weights
    words_only: Weights


@cache
def shipped_model() -> Model:
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    return Model(Weights(**stored["with_meaning"]), Weights(**stored["words_only"]))
