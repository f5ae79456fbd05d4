"""Scores the memories that a viewer may see against one or more queries."""

from memoryhub.search.ranking.ranker import Query, Ranking, rank

__all__ = ["Query", "Ranking", "rank"]
