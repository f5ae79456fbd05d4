"""Rows that the viewer may not see must move nothing."""

from datetime import UTC, datetime

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from memoryhub.search.corpus import Corpus, Document
from memoryhub.search.neighbours import link
from memoryhub.search.packing import snap
from memoryhub.search.ranking import Query, rank

PHRASES = [
    *("key", "keys", "anvil", "anvils", "treasure", "treasury", "treason", "Ada", "Bo", "guard", "I", "?", "東京"),
    *("when", "yesterday", "last month", "in March", "3 May 1203", "1204"),
]
DATES = [None, *(datetime(year, month, 4, tzinfo=UTC) for year in (1100, 1203, 1204) for month in (3, 5))]

texts = st.lists(st.sampled_from(PHRASES), max_size=8).map(" ".join)
documents = st.builds(
    Document,
    texts,
    st.sampled_from([None, "Ada", "Bo", "Ada the Guard", "Key Keeper"]),
    st.sampled_from(DATES),
    st.none() | texts,
)


def unit_vectors(generator, count):
    vectors = generator.normal(size=(count, 384))
    return snap(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def ranked(visible, hidden, queries, order, generator):
    """With hidden rows, all rows are stored in any order, and get their vectors in any other."""
    memories = visible + hidden
    stored = generator.permutation(len(memories)) if hidden else np.arange(len(memories))
    corpus = Corpus()
    corpus.extend(memories[place][0] for place in stored)
    for row in generator.permutation(len(stored)):
        if len(vectors := memories[stored[row]][1]):
            corpus.set_vectors({row: vectors})
    rows = np.argsort(stored)[: len(visible)]
    ranking = rank(corpus, rows, queries, link(corpus, rows, order))
    return ranking.scores, [ranking.explain(index) for index in range(len(rows))]


@settings(max_examples=80, derandomize=True, database=None, deadline=None)
@given(
    visible=st.lists(documents, max_size=10),
    hidden=st.lists(documents, min_size=1, max_size=10),
    copies=st.sampled_from([(1, 1), (1, 20), (25, 3)]),
    asked=st.lists(st.tuples(texts, st.booleans()), min_size=1, max_size=4),
    order=st.sampled_from(["time", "character"]),
    seed=st.integers(0, 2**32),
)
def test_hidden_rows_change_no_score_and_no_explanation(visible, hidden, copies, asked, order, seed):
    generator = np.random.default_rng(seed)
    visible, hidden = (
        [(document, unit_vectors(generator, generator.choice([0, 1, 1, 3]))) for document in part * times]
        for part, times in zip((visible, hidden), copies, strict=True)
    )
    queries = [
        Query(text, unit_vectors(generator, 1)[0] if has_vector else None, 0.5**place)
        for place, (text, has_vector) in enumerate(asked)
    ]
    scores, explanations = ranked(visible, [], queries, order, generator)
    scores_with_hidden, explanations_with_hidden = ranked(visible, hidden, queries, order, generator)

    assert scores.tobytes() == scores_with_hidden.tobytes()
    assert explanations == explanations_with_hidden
    assert scores.shape == (len(visible),)
    assert np.isfinite(scores).all()
    assert np.allclose([sum(parts.values()) for parts in explanations], scores, rtol=0, atol=0.002)
