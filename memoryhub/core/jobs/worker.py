"""What a worker does besides tasks: it shows that it is alive, and it keeps the periodic schedule."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from celery.beat import EmbeddedService
from celery.signals import worker_init, worker_ready
from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone
from kombu.transport import virtual

from memoryhub.celery import QUEUES, QUICK, app
from memoryhub.core.errors import StorageUnavailable
from memoryhub.core.jobs import sweep
from memoryhub.core.models import Heartbeat
from memoryhub.core.transactions import write_transaction

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 3
PRESUMED_DEAD_AFTER = timedelta(seconds=4 * HEARTBEAT_SECONDS)

# Kombu crashes a worker by trying to hand its waiting messages back to a Redis that has died. The sweep resends them.
# No setting turns that off. See `restore_unacked_once` in
# https://github.com/celery/kombu/blob/05eca4b2a37e0c70924ee26e11a03acecbd69436/kombu/transport/virtual/base.py
virtual.Channel.do_restore = False


def every(*, seconds: int, queue: str = QUICK) -> Callable[[Callable[[], None]], Any]:
    """Makes a function a periodic task. Every worker keeps the schedule, so it must bear running more often."""

    def schedule(function: Callable[[], None]) -> Any:
        task = app.task(function)
        app.conf.beat_schedule[task.name] = {
            "task": task.name,
            "schedule": seconds,
            "options": {"queue": queue},
            # Due at once: a server that is only up for an evening must get its hourly upkeep too.
            "last_run_at": timezone.now() - timedelta(seconds=seconds),
        }
        return task

    return schedule


def unattended_queues() -> list[str]:
    alive = Heartbeat.objects.filter(seen_at__gt=timezone.now() - PRESUMED_DEAD_AFTER)
    return sorted(set(QUEUES) - set(alive.values_list("queue", flat=True)))


def threads_for(queue: str) -> int:
    """A worker that takes both queues keeps a thread for the quick one."""
    threads = int(app.conf.worker_concurrency or 1)
    return max(1, threads - 1) if queue != QUICK and QUICK in app.amqp.queues.consume_from else threads


@worker_init.connect
def _note_threads(sender: Any, **_: Any) -> None:
    app.conf.worker_concurrency = sender.concurrency


@worker_ready.connect
def _start_upkeep(**_: Any) -> None:
    queues = sorted(app.amqp.queues.consume_from)
    threading.Thread(target=_show_life, args=[queues], daemon=True).start()
    if QUICK in queues:
        # As a thread, beat needs no process or state file of its own, and runs on Windows.
        beat: Any = EmbeddedService(app, thread=True, scheduler_cls="celery.beat:Scheduler")
        beat.start()
    sweep.make_waiting_jobs_due()
    sweep.resend_lost()


def _show_life(queues: list[str]) -> None:
    while True:
        try:
            with write_transaction():
                beats = [Heartbeat(queue=queue, seen_at=timezone.now()) for queue in queues]
                Heartbeat.objects.bulk_create(
                    beats, update_conflicts=True, unique_fields=["queue"], update_fields=["seen_at"]
                )
        except (DatabaseError, InterfaceError, StorageUnavailable) as error:
            log.warning("The worker cannot reach the database. %s", error)
            connection.close()
        time.sleep(HEARTBEAT_SECONDS)
