"""How feedback reorders similar decisions. docs/feedback.md explains the formula."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

BEST = 10
NEUTRAL = BEST / 2
# Every decision starts with this many neutral votes, so that a few real ones move it only a little.
NEUTRAL_VOTES = 3
# The most that feedback can add or take away, as a share of the similarity.
SWAY = 0.15


@dataclass(frozen=True, slots=True)
class Votes:
    count: int = 0
    total: int = 0

    @property
    def average(self) -> float | None:
        return self.total / self.count if self.count else None

    @property
    def verdict(self) -> float:
        """From -1 (many say that it failed) to 1 (many say that it worked), never quite reaching either."""
        return (self.total / NEUTRAL - self.count) / (self.count + NEUTRAL_VOTES)


@dataclass(frozen=True, slots=True)
class Candidate:
    episode_id: str
    similarity: float
    reward: float
    votes: Votes

    @property
    def score(self) -> float:
        return self.similarity + SWAY * abs(self.similarity) * self.votes.verdict


def best(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    return heapq.nsmallest(count, candidates, key=lambda c: (-c.score, -c.votes.verdict, -c.reward, c.episode_id))


def can_overtake(similarity: float, other: float) -> bool:
    """Whether any feedback could put a decision of this similarity ahead of one of the other."""
    return similarity + SWAY * abs(similarity) >= other - SWAY * abs(other)
