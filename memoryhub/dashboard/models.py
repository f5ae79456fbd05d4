from django.conf import settings
from django.db import models
from django.utils import timezone

from memoryhub.core.models import World


class Role(models.IntegerChoices):
    """Each may do all that the ones below it may."""

    VIEWER = 1
    REVIEWER = 2
    ADMIN = 3


class Membership(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships", db_index=False)
    world = models.ForeignKey(World, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)

    class Meta:
        verbose_name = "role"
        constraints = [models.UniqueConstraint(fields=["user", "world"], name="one_role_per_world")]

    def __str__(self) -> str:
        return f"{self.get_role_display()} of {self.world}"


class AuditEntry(models.Model):
    """Who did what, and when. It names things, and never quotes what they say."""

    world = models.ForeignKey(World, models.CASCADE, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    # Not a foreign key: the record outlives the account.
    username = models.CharField(max_length=150)
    by_key = models.BooleanField(default=False)
    action = models.CharField(max_length=64)
    subject = models.TextField(blank=True)
    page = models.TextField(blank=True, help_text="The subject's address, under the world's.")
    note = models.TextField(blank=True)
    # Whose erasure blanks the subject and the note.
    player = models.CharField(max_length=128, blank=True)
    author = models.CharField(max_length=128, blank=True)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["world", "id"], name="audit_in_order"),
            models.Index(fields=["world", "page"], name="audit_by_page"),
        ]

    def __str__(self) -> str:
        return f"{self.username}: {self.action}"


class Submission(models.Model):
    """A form that was sent, and what came of it."""

    key = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(default=timezone.now)
    said = models.JSONField(default=list, help_text="Messages, each a level and a text.")
    leads_to = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.key
