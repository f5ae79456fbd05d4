from functools import partial

from django.db import transaction
from django.utils import timezone

from memoryhub.core.errors import Conflict
from memoryhub.core.jobs.queue import RESEND_AFTER, nudge
from memoryhub.core.models import Job
from memoryhub.core.transactions import write_transaction


def retry_job(job: Job) -> None:
    """Queues a failed job again, under the same id and with all its attempts."""
    with write_transaction():
        failed = Job.objects.filter(pk=job.pk, status=Job.Status.FAILED)
        due_at = timezone.now() + RESEND_AFTER
        afresh = {"attempts": 0, "error": None, "finished_at": None, "dismissed": False}
        if not failed.update(status=Job.Status.QUEUED, in_line_since=timezone.now(), due_at=due_at, **afresh):
            raise Conflict("Only a failed job can be retried.")
        transaction.on_commit(partial(nudge, job.queue))


def dismiss_job(job: Job) -> None:
    """It stays failed, and is no longer counted as a failure."""
    with write_transaction():
        if not Job.objects.filter(pk=job.pk, status=Job.Status.FAILED).update(dismissed=True):
            raise Conflict("Only a failed job can be dismissed.")
