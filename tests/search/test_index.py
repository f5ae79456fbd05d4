import httpx
import pytest

from memoryhub.core.models import World
from memoryhub.operations.reindex import reindex_world
from memoryhub.search import chroma as chroma_api
from memoryhub.search import index
from memoryhub.search.models import Collection
from tests.support.jobs import run_jobs

pytestmark = pytest.mark.usefixtures("chroma")


def held_by_chroma(url):
    reply = httpx.post(f"{url}/api/v2{chroma_api.COLLECTIONS}/{Collection.objects.get().chroma_id}/get", json={})
    return reply.raise_for_status().json()


def test_chroma_gets_vectors_and_no_words(api, chroma_url):
    api.write("quest", "The ferry sank.", "The mill burned.")
    run_jobs()
    held = held_by_chroma(chroma_url)
    assert len(held["ids"]) == 2
    assert "ferry" not in str(held)


def test_what_chroma_missed_while_down_is_sent_later(api, chroma_url, settings):
    settings.CHROMA_URL = ""
    api.write("quest", "The ferry sank.")
    run_jobs()
    settings.CHROMA_URL = chroma_url
    run_jobs()
    assert len(held_by_chroma(chroma_url)["ids"]) == 1


def test_a_collection_that_chroma_lost_is_filled_again(api, chroma_url):
    api.write("quest", "The ferry sank.")
    run_jobs()
    chroma_api.drop_collection(Collection.objects.get().name)
    index.repair()
    run_jobs()
    assert len(held_by_chroma(chroma_url)["ids"]) == 1


def test_reindexing_leaves_only_what_is_still_said(api, chroma_url):
    [sunk, _] = api.write("quest", "The ferry sank.", "The mill burned.")
    run_jobs()
    api.delete(f"games/quest/memories/{sunk}")
    reindex_world(World.objects.get(), advance=lambda _: None)
    run_jobs()
    assert len(held_by_chroma(chroma_url)["ids"]) == 1
