"""Runs a job: claims its row, keeps its lease, and records how it ended."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import DatabaseError, connection
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from memoryhub.core.errors import HubError, RateLimited, StorageUnavailable, is_database_failure
from memoryhub.core.jobs.queue import RESEND_AFTER, JobKind, nudge
from memoryhub.core.models import Job
from memoryhub.core.transactions import write_transaction

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=12)
MAX_ATTEMPTS = 4

Handler = Callable[[Job], Any]
_handlers: dict[str, tuple[JobKind, Handler]] = {}


def runs(kind: JobKind) -> Callable[[Handler], Handler]:
    """Names the function that does a kind of job. What it returns is the job's result; it must bear running twice.

    It raises StorageUnavailable to wait for a service, and any other HubError to fail at once.
    """

    def register(handler: Handler) -> Handler:
        _handlers[kind.name] = kind, handler
        return handler

    return register


def run(job_id: UUID | str) -> None:
    job = _claim(job_id)
    if job is None:
        return
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise HubError(f"The job's worker stopped {MAX_ATTEMPTS} times while running it.")
        with _keeping_lease(job):
            _perform(job)
    except Exception as error:
        _record_failure(job, error)
    else:
        if job.subject:
            for waiting in Job.objects.filter(subject=job.subject, status=Job.Status.QUEUED):
                nudge(waiting.id, waiting.queue)


def _claim(job_id: UUID | str) -> Job | None:
    rival = Job.objects.filter(subject=OuterRef("subject"), status=Job.Status.RUNNING).exclude(subject="")
    with write_transaction():
        waiting = Job.objects.filter(~Exists(rival), id=job_id, status=Job.Status.QUEUED)
        claimed = waiting.update(status=Job.Status.RUNNING, attempts=F("attempts") + 1, **_fresh_lease())
        return Job.objects.select_related("world").get(id=job_id) if claimed else None


def _fresh_lease() -> dict[str, Any]:
    return {"due_at": timezone.now() + LEASE, "lease_lapsed": False}


def _still_ours(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(id=job.id, status=Job.Status.RUNNING, attempts=job.attempts)


def _perform(job: Job) -> None:
    kind, handler = _handlers[job.kind]
    result = None if kind.atomic else handler(job)
    with write_transaction():
        if not _still_ours(job).select_for_update().exists():
            return
        if kind.atomic:
            result = handler(job)
        if kind.transient:
            _still_ours(job).delete()
        else:
            _still_ours(job).update(status=Job.Status.DONE, result=result, error=None, finished_at=timezone.now())


def _record_failure(job: Job, error: Exception) -> None:
    now = timezone.now()
    outcome: dict[str, Any] = {"status": Job.Status.QUEUED, "due_at": now + RESEND_AFTER}
    if isinstance(error, StorageUnavailable) or is_database_failure(error):
        # An outage is not the job's fault, however long it lasts.
        outcome["attempts"] = job.attempts - 1
    elif isinstance(error, RateLimited):
        outcome |= {"attempts": job.attempts - 1, "due_at": now + timedelta(seconds=error.retry_after)}
    elif isinstance(error, HubError):
        outcome = {"status": Job.Status.FAILED, "error": error.detail(), "finished_at": now}
    else:
        log.exception("Job %s failed on attempt %d of %d.", job, job.attempts, MAX_ATTEMPTS)
        if job.attempts >= MAX_ATTEMPTS:
            failure = HubError(f"The job raised {type(error).__name__}; the worker's log has the details.")
            outcome = {"status": Job.Status.FAILED, "error": failure.detail(), "finished_at": now}
    with write_transaction():
        _still_ours(job).update(**outcome)


@contextmanager
def _keeping_lease(job: Job) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 3):
            with suppress(DatabaseError, StorageUnavailable), write_transaction():
                _still_ours(job).update(**_fresh_lease())
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
