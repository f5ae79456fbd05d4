from collections.abc import Iterator
from typing import Unpack, cast

from memoryhub_client.arguments import FeedbackDetails
from memoryhub_client.replies import Recorded, Stats
from memoryhub_client.routes.base import Routes, new_id
from memoryhub_client.schema_types import FeedbackReply, FoundAnswers, FoundTrajectories


class FeedbackRoutes(Routes):
    def store_trajectory(
        self,
        conflict_title: str,
        route_taken: str,
        total_reward: float,
        *,
        metrics_diff_str: str = "",
        reasoning: str = "",
        episode_id: str | None = None,
        player: str | None = None,
    ) -> Recorded:
        """Below the world's reward threshold nothing is kept, and `stored` is false."""
        body = {
            "conflict_title": conflict_title,
            "route_taken": route_taken,
            "total_reward": total_reward,
            "metrics_diff_str": metrics_diff_str,
            "reasoning": reasoning,
            "episode_id": new_id() if episode_id is None else episode_id,
            "player": player,
        }
        return cast(Recorded, self._add(("trajectories",), body))

    def query_trajectories(
        self, conflict_description: str, *, n_results: int = 3, player: str | None = None
    ) -> FoundTrajectories:
        body = {"conflict_description": conflict_description, "n_results": n_results, "player": player}
        return cast(FoundTrajectories, self._ask(("trajectories", "query"), body))

    def trajectory_stats(self) -> Stats:
        return cast(Stats, self._get(("trajectories", "stats")))

    def store_feedback(
        self, episode_id: str, overall_effectiveness: int, **details: Unpack[FeedbackDetails]
    ) -> FeedbackReply:
        """A player's second answer replaces the first. Answers without a player add up."""
        body = {"episode_id": episode_id, "overall_effectiveness": overall_effectiveness, **details}
        return cast(FeedbackReply, self._write("POST", ("feedback",), body))

    def list_feedback(self, *, episode_id: str | None = None, player: str | None = None) -> Iterator[FeedbackReply]:
        return self._list(("feedback",), episode_id=episode_id, player=player)

    def delete_feedback(self, answer: str) -> None:
        """By its `id`."""
        self._write("DELETE", ("feedback", answer))

    def query_feedback(self, text: str, *, n_results: int = 3, player: str | None = None) -> FoundAnswers:
        body = {"text": text, "n_results": n_results, "player": player}
        return cast(FoundAnswers, self._ask(("feedback", "query"), body))

    def follow_up_url(self, episode_id: str, *, player: str | None = None) -> str:
        """A new link to the Follow-up form."""
        link = self._ask(("feedback", "links"), {"episode_id": episode_id, "player": player})
        return str(link["follow_up_url"])
