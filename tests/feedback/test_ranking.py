from hypothesis import given
from hypothesis import strategies as st

from feedback.ranking import Candidate, Votes, best, can_overtake

similarities = st.integers(-1000, 1000).map(lambda thousandths: thousandths / 1000)
positive = st.integers(1, 1000).map(lambda thousandths: thousandths / 1000)
votes = st.integers(0, 10**6).flatmap(lambda count: st.builds(Votes, st.just(count), st.integers(0, 10 * count)))
candidates = st.lists(
    st.builds(Candidate, st.uuids().map(str), st.sampled_from([0.0, 0.3, 0.35, 0.9]), st.sampled_from([2, 3]), votes)
)


def decision(similarity, votes, name="a", reward=2.0):
    return Candidate(name, similarity, reward, votes)


@given(similarities)
def test_without_feedback_the_score_is_the_similarity(similarity):
    assert decision(similarity, Votes()).score == similarity


@given(positive, st.integers(0, 10).filter(lambda mark: mark != 5))
def test_a_good_vote_raises_a_bad_one_lowers_and_twenty_weigh_more_than_one(similarity, mark):
    one, twenty = (decision(similarity, Votes(count, count * mark)).score - similarity for count in (1, 20))
    assert 0 < one < twenty if mark > 5 else twenty < one < 0


@given(similarities, st.integers(1, 100), st.data())
def test_of_two_equally_similar_decisions_the_better_rated_comes_first(similarity, count, data):
    total = data.draw(st.integers(1, 10 * count))
    worse = decision(similarity, Votes(count, total - 1), "a", reward=9)
    better = decision(similarity, Votes(count, total), "b")
    assert best([worse, better], 2) == [better, worse]


@given(positive, st.floats(-1, 0.73), votes, votes)
def test_no_feedback_lifts_a_much_less_similar_decision(similarity, share, own, others):
    assert decision(similarity * share, others).score < decision(similarity, own).score


@given(similarities, similarities, votes, votes)
def test_a_decision_that_is_out_of_reach_never_wins(similarity, other, own, others):
    assert can_overtake(similarity, other) or decision(similarity, own).score < decision(other, others).score


@given(candidates, st.randoms(use_true_random=False))
def test_the_order_does_not_depend_on_how_the_candidates_arrive(candidates, random):
    assert best(candidates, 5) == best(random.sample(candidates, len(candidates)), 5)
