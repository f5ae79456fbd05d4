from typing import Any, ClassVar, Self

from django.db import models
from django.utils import timezone

from memoryhub.core.models import World


def domain_in_words(domain: str) -> str:
    return domain.replace("_", " ")


class Searchable(models.Model):
    """A row about an episode that is found by meaning."""

    TEXT_KIND: ClassVar[str]
    # What makes two rows of one world the same row, and what an API reply or an export holds of one.
    IDENTITY: ClassVar[str]
    CONTENT: ClassVar[tuple[str, ...]]

    episode_id = models.CharField(max_length=128)
    player = models.CharField(max_length=128, null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    world = models.ForeignKey(World, models.CASCADE, related_name="+")
    text_hash = models.CharField(max_length=32, editable=False, help_text="Names its vectors.")
    embedded_by = models.CharField(max_length=16, editable=False, help_text="The model that last embedded it.")

    objects: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True
        indexes = [
            models.Index(fields=["world", "player"], name="%(class)s_by_player"),
            models.Index(fields=["text_hash", "world", "player"], name="%(class)s_by_text"),
            models.Index(fields=["embedded_by", "world"], name="%(class)s_by_model"),
        ]

    def search_text(self) -> str:
        raise NotImplementedError

    def content(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.CONTENT}


class Trajectory(Searchable):
    """A decision that went well."""

    TEXT_KIND = "trajectories"
    IDENTITY = "episode_id"
    CONTENT = (
        "episode_id",
        "player",
        "conflict_title",
        "route_taken",
        "total_reward",
        "metrics_diff_str",
        "reasoning",
        "created_at",
    )

    conflict_title = models.TextField()
    route_taken = models.TextField()
    total_reward = models.FloatField()
    metrics_diff_str = models.TextField("changes", blank=True)
    reasoning = models.TextField(blank=True)

    class Meta(Searchable.Meta):
        verbose_name_plural = "trajectories"
        constraints = [models.UniqueConstraint(fields=["world", "episode_id"], name="one_trajectory_per_episode")]

    def __str__(self) -> str:
        return self.conflict_title[:80]

    def search_text(self) -> str:
        """The conflict alone, so that all routes out of one conflict are equally similar and feedback decides."""
        return self.conflict_title


class Feedback(Searchable):
    """One answer on how an episode turned out. The episode need not have a trajectory."""

    TEXT_KIND = "feedback"
    IDENTITY = "answer_id"
    CONTENT = (
        "answer_id",
        "episode_id",
        "player",
        "overall_effectiveness",
        "domains_improved",
        "domains_worsened",
        "unexpected_effects",
        "resolution_time_hours",
        "created_at",
        "updated_at",
    )

    answer_id = models.CharField(max_length=128, editable=False, help_text="A correction has the same one.")
    overall_effectiveness = models.PositiveSmallIntegerField("effectiveness")
    domains_improved = models.JSONField(default=list, blank=True)
    domains_worsened = models.JSONField(default=list, blank=True)
    unexpected_effects = models.TextField(blank=True)
    resolution_time_hours = models.FloatField("hours to resolve", null=True, blank=True)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta(Searchable.Meta):
        verbose_name = "answer"
        indexes = [*Searchable.Meta.indexes, models.Index(fields=["world", "episode_id"], name="feedback_by_episode")]
        constraints = [models.UniqueConstraint(fields=["world", "answer_id"], name="one_row_per_answer")]

    def __str__(self) -> str:
        return f"{self.episode_id}: {self.overall_effectiveness} of 10"

    def domains_in_words(self) -> dict[str, list[str]]:
        lists = {"improved": self.domains_improved, "worsened": self.domains_worsened}
        return {change: [domain_in_words(domain) for domain in domains] for change, domains in lists.items()}

    def search_text(self) -> str:
        parts = [self.unexpected_effects]
        for change, domains in (("Improved", self.domains_improved), ("Worsened", self.domains_worsened)):
            if domains:
                parts.append(f"{change}: {', '.join(domains).replace('_', ' ')}.")
        return " ".join(parts).strip() or f"Effectiveness {self.overall_effectiveness} of 10."


class Erasure(models.Model):
    """Withdraws the links that a player was given before being erased, without keeping their name."""

    world = models.ForeignKey(World, models.CASCADE, related_name="+", db_index=False)
    player_digest = models.CharField(max_length=64, help_text="Keyed with the installation's secret.")

    class Meta:
        indexes = [models.Index(fields=["world", "player_digest"], name="erasure_by_player")]

    def __str__(self) -> str:
        return self.player_digest
