"""The shipped weights on real conversations. They were fitted on these, so this guards against regressions only."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.fit_ranker import fit, load_game, recalls
from memoryhub.search.ranking.weights import shipped_model

SETS = Path(__file__).parents[3] / "shared" / "recall"


def games_of(name):
    path = SETS / f"{name}.jsonl"
    if not path.is_file():
        pytest.skip(f"the question set {path} is not part of the repository")
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize(("name", "floor"), [("locomo", 0.81), ("fairytales", 0.92)])
def test_words_alone_find_most_of_the_evidence(name, floor):
    games = [load_game(name, game, None) for game in games_of(name)]
    assert np.mean([share for game in games for share in recalls(game, shipped_model().words_only)]) >= floor


def test_meaning_and_words_find_most_of_the_evidence_in_one_conversation(minilm):
    game = load_game("locomo", games_of("locomo")[1], minilm)
    assert np.mean(recalls(game, shipped_model().with_meaning)) >= 0.78


def test_weights_fitted_on_one_conversation_carry_over_to_another():
    one, other = (load_game("locomo", game, None) for game in games_of("locomo")[1:3])
    assert np.mean(recalls(other, fit([one]))) >= 0.8
