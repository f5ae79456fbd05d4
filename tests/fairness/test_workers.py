"""One world's slow work against another's."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection, transaction

from gamemem.distil import services
from memoryhub.celery import app
from memoryhub.core.jobs import runner, sweep
from memoryhub.core.jobs.queue import JobKind, enqueue
from memoryhub.core.models import Job, World
from memoryhub.queues import BULK
from memoryhub.search import effort
from memoryhub.server.celery_worker import THREADS as WORKER_THREADS
from tests.feedback.support import decide_on
from tests.gamemem.test_distil import one_summary_of_all
from tests.support.api import recalled, wait_for
from tests.support.jobs import run_job, run_jobs
from tests.support.server import Server

PAGE = "The miller counted his sacks. " * 140
CHORES = [f"The baker sold {count} loaves." for count in range(20)]


def run_next(threads=2):
    app.autodiscover_tasks(force=True)
    runner.run_next(BULK, threads=threads)


def pending(api, game="quest"):
    return api.get(f"games/{game}")["pending"]


def test_long_texts_are_embedded_in_slices_between_which_another_world_has_its_turn(api, outsider, monkeypatch):
    monkeypatch.setattr(effort, "CHARACTERS_PER_BATCH", 2 * len(PAGE) + 50)
    for game in ("quest", "second", "third"):
        api.write(game, *(f"{game} {number}. {PAGE}" for number in range(5)))
    outsider.write("quest", *CHORES)
    run_next()
    run_next()
    assert (pending(api), pending(api, "second"), pending(outsider)) == (3, 5, 0)


def test_a_line_is_embedded_as_it_is_written_and_needs_no_job(api):
    api.write("quest", "The ferry sank.")
    api.write("quest", "The mill burned.")
    assert (pending(api), Job.objects.count()) == (0, 0)


def test_a_line_behind_a_backlog_does_not_hide_it(api):
    api.write("quest", *CHORES)
    api.write("quest", "The ferry sank.")
    assert pending(api) == len(CHORES)
    run_jobs()
    assert (pending(api), api.recall("quest", "boat")["pending"]) == (0, 0)


def test_a_recall_embeds_the_short_texts_that_wait_and_matches_the_long_by_words(api):
    api.write("quest", f"A wolf. {PAGE}", f"A bear. {PAGE}", "The ferry sank.")
    reply = api.recall("quest", "bear", limit=1)
    assert (pending(api), reply["pending"], recalled(reply)[0][:7]) == (3, 2, "A bear.")


def test_a_distillation_lets_others_run_between_its_stretches(api, outsider, llm, monkeypatch):
    monkeypatch.setattr(services, "MEMORIES_PER_STRETCH", 1)
    llm.answer = one_summary_of_all
    api.write("quest", "One", "Two", "Three")
    job = api.post("games/quest/distil")["job"]
    outsider.write("quest", *CHORES)
    run_job(job)
    assert (api.get(f"jobs/{job}")["status"], len(llm.requests)) == ("queued", 1)
    run_jobs()
    assert (len(api.get(f"jobs/{job}")["result"]["ids"]), len(llm.requests)) == (3, 3)


@pytest.mark.django_db(transaction=True)
def test_distillations_leave_a_thread_for_other_work(api, outsider, llm):
    def in_a_thread():
        try:
            run_next()
        finally:
            connection.close()

    answering = threading.Event()
    llm.answer = lambda material: answering.wait(60) and one_summary_of_all(material)
    for game in ("quest", "second"):
        api.write(game, "One")
        api.post(f"games/{game}/distil")
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(in_a_thread)
        wait_for(lambda: llm.requests, "the first distillation")
        llm.answer = one_summary_of_all
        run_next()
        outsider.write("quest", *CHORES)
        run_next()
        answering.set()
        assert (len(llm.requests), pending(outsider)) == (1, 0)
    first.result()


@pytest.mark.slow
@pytest.mark.only_on("sqlite")
def test_a_bleed_lands_while_bulk_jobs_hold_all_the_threads_that_they_may(tmp_path):
    """Chroma is frozen, so each world's indexing holds a thread for a minute."""
    with Server(tmp_path) as server:
        apis = [server.start().api(), *(server.api() for _ in range(WORKER_THREADS))]
        [chroma] = server.children("chroma")
        chroma.suspend()
        for api in apis:
            decide_on(api, "The ferry sank.")

        def running():
            metrics = "".join(api.send("GET", "/metrics").text for api in apis)
            return sum(
                line.startswith("memoryhub_jobs{") and 'status="running"' in line for line in metrics.splitlines()
            )

        wait_for(lambda: running() >= WORKER_THREADS - 1, "the threads to be taken")
        apis[0].post("games/quest/basic", label="Rat King", content="Fled.")
        job = apis[0].post("games/quest/bleed", target="sequel")["job"]
        wait_for(lambda: apis[0].get(f"jobs/{job}")["status"] == "done", "the bleed", seconds=30)
        assert running() == WORKER_THREADS - 1
        chroma.resume()


def test_a_job_that_met_an_outage_rests_until_the_sweep(api):
    decide_on(api, "The ferry sank.")
    run_next()
    sweep.resend_lost()
    run_next()  # There is no Chroma.
    assert Job.objects.get(kind="index").in_line_since is None
    sweep.make_waiting_jobs_due()
    sweep.resend_lost()
    assert Job.objects.get(kind="index").in_line_since is not None


def test_the_database_itself_refuses_two_running_jobs_on_one_subject(api):
    for _ in range(2):
        enqueue(JobKind("any"), world_id=World.objects.get().pk, subject="ferry")
    with pytest.raises(IntegrityError), transaction.atomic():
        Job.objects.update(status="running")
