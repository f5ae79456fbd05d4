"""Which waiting job is next. Worlds take turns, so that one's backlog does not hold up another's work."""

import itertools
from collections.abc import Collection
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from memoryhub.core.models import Job

_turn_numbers = itertools.count(1)
_last_turn_of_world: dict[int, int] = {}  # in this process


def unblocked() -> QuerySet[Job]:
    """The waiting jobs whose subject has no running or earlier one."""
    is_ahead = Q(status=Job.Status.RUNNING) | Q(status=Job.Status.QUEUED, created_at__lt=OuterRef("created_at"))
    ahead = Job.objects.filter(is_ahead, subject=OuterRef("subject"))
    return Job.objects.filter(Q(subject="") | ~Exists(ahead), status=Job.Status.QUEUED)


def in_line(queue: str) -> QuerySet[Job]:
    return unblocked().filter(queue=queue, in_line_since__isnull=False)


def take_turn(queue: str, except_kinds: Collection[str]) -> UUID | None:
    """Of the world that this process served least lately, the job that has waited longest."""
    waiting = in_line(queue).exclude(kind__in=except_kinds)
    worlds = waiting.values_list("world", flat=True).distinct()
    for world_id in sorted(worlds, key=lambda each: _last_turn_of_world.get(each, 0)):
        if job_id := waiting.filter(world=world_id).order_by("in_line_since").values_list("id", flat=True).first():
            _last_turn_of_world[world_id] = next(_turn_numbers)
            return job_id
    return None
