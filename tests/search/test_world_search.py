import copy
import random

import pytest

from feedback import transfer
from feedback.embedding import OutcomeTexts
from feedback.models import Trajectory
from gamemem.journal.world_scope import all_journals
from memoryhub.core.models import World
from memoryhub.search import chroma as chroma_api
from memoryhub.search import current_model, embedding, vectors, world_search
from memoryhub.search.models import Collection, Vector
from memoryhub.search.spoken_lines import embed_memory
from memoryhub.server.reindex import reindex_world
from tests.feedback.support import decide, episodes, query
from tests.support.jobs import run_jobs

pytestmark = pytest.mark.usefixtures("chroma")


def store(titles, player=None):
    shared = {"route_taken": "wait", "total_reward": 3, "player": player}
    items = [{"episode_id": f"{player}-{n}", "conflict_title": title, **shared} for n, title in enumerate(titles)]
    transfer.import_trajectories(World.objects.get(), items)


def dragons(count):
    return [f"Dragon {number} guards a bridge" for number in range(count)]


def nearest(text, count=1, **filters):
    rows = Trajectory.objects.filter(**filters)
    scope = world_search.Scope(World.objects.get().pk, Trajectory.TEXT_KIND, rows, Trajectory.search_text)
    return [hit.row.conflict_title for hit in world_search.search(scope, text, count).hits]


@pytest.fixture
def rent_among_dragons(api, chroma):
    decide(api, "rent")
    store(dragons(12))
    run_jobs()


@pytest.mark.usefixtures("rent_among_dragons")
def test_chroma_finds_what_is_too_old_to_be_scored_directly(monkeypatch):
    monkeypatch.setattr(world_search, "MOST_SCORED_DIRECTLY", 3)
    assert nearest("my landlord") == ["The rent is due"]


@pytest.mark.usefixtures("rent_among_dragons")
def test_a_vector_that_chroma_has_not_received_is_found(api):
    decide(api, "flight", "A cancelled flight")
    embedding.embed_batch(OutcomeTexts(Trajectory), embedding.Backlog(World.objects.get().pk))
    assert nearest("stuck at the airport") == ["A cancelled flight"]


@pytest.mark.usefixtures("rent_among_dragons")
def test_the_answer_is_the_same_with_chroma_down_or_its_collection_lost(api, settings):
    healthy = query(api)
    assert episodes(healthy)[0] == "rent"
    chroma_api.drop_collection(Collection.objects.get().name)
    assert query(api) == healthy
    settings.CHROMA_URL = ""
    assert query(api) == healthy


@pytest.mark.parametrize("scored_directly", [1, 5000])
def test_another_players_many_rows_do_not_starve_this_players_few(api, monkeypatch, scored_directly):
    own = ["The rent is due", "A cancelled flight", "Ill before an exam"]
    store(own, "p1")
    store(dragons(60), "p2")
    run_jobs()
    monkeypatch.setattr(world_search, "MOST_SCORED_DIRECTLY", scored_directly)
    assert sorted(nearest("A dragon guards a bridge", 3, player="p1")) == sorted(own)


def test_eight_new_rows_are_embedded_on_the_spot_and_more_are_matched_by_words(api):
    store(dragons(20), "p2")
    store(["The rent is due", *dragons(7)])
    reply = query(api, "my landlord")
    assert (reply["results"][0]["conflict_title"], reply["pending"]) == ("The rent is due", 0)
    decide(api, "flight", "A cancelled flight")
    reply = query(api, "Flights")
    assert (episodes(reply)[0], reply["pending"]) == ("flight", 9)
    run_jobs()
    assert query(api, player="*")["pending"] == 0


def test_a_backlog_longer_than_one_job_is_embedded_to_its_end(api, monkeypatch):
    monkeypatch.setattr(OutcomeTexts, "batch_size", 4)
    store(dragons(10))
    run_jobs()
    assert Vector.objects.filter(indexed=True).count() == 10


def test_without_a_model_words_still_match(api, settings, tmp_path):
    settings.EMBEDDER = str(tmp_path)
    decide(api, "dragon", "A dragon guards the bridge")
    decide(api, "moscow", "Москва горит")
    reply = query(api, "пожар в МОСКВЕ")
    assert (episodes(reply), reply["pending"]) == (["moscow", "dragon"], 2)


@pytest.mark.usefixtures("rent_among_dragons")
def test_a_changed_model_embeds_again_by_itself(api, monkeypatch):
    other = copy.copy(current_model.embedder())
    other.identity = "another-model"
    monkeypatch.setattr(current_model, "require_embedder", lambda: other)
    monkeypatch.setattr(current_model, "identity", lambda: other.identity)
    reply = query(api, "rent")
    assert (episodes(reply)[0], reply["pending"]) == ("rent", 13)
    embedding.follow_the_model()
    run_jobs()
    reply = query(api, "my landlord")
    assert (episodes(reply)[0], reply["pending"]) == ("rent", 0)


@pytest.mark.usefixtures("rent_among_dragons")
def test_reindexing_rebuilds_trajectories_and_feedback(api):
    api.post("feedback", episode_id="rent", overall_effectiveness=9)
    before, advanced = query(api), []
    reindex_world(World.objects.get(), advanced.append)
    assert sum(advanced) == Vector.objects.count() == 14
    assert query(api) == before


def test_reindexing_follows_an_edit_made_in_the_database(api):
    decide(api, "rent")
    Trajectory.objects.update(conflict_title="A dragon")
    reindex_world(World.objects.get(), lambda _: None)
    assert query(api, "A dragon")["results"][0]["similarity"] > 0.99


def test_a_journal_is_searched_across_games_and_a_long_text_by_its_last_sentence(api):
    speech = "The weather was mild and the nets were mended. " * 15 + "The lighthouse keeper has vanished."
    api.write("one", speech, "The mill burned.")
    api.write("two", speech, "The ferry sank.")
    run_jobs()
    found = world_search.search(all_journals(World.objects.get()), "Who is missing from the lighthouse?", 2)
    assert [hit.row.version.text for hit in found.hits] == [speech, speech]


@pytest.mark.parametrize("per_page", [1, 7, 2000])
def test_a_scan_of_the_journals_finds_the_best_of_all_that_stand(api, monkeypatch, per_page):
    monkeypatch.setattr(vectors, "TEXTS_PER_PAGE", per_page)
    monkeypatch.setattr(world_search, "MOST_SCORED_DIRECTLY", 1)
    texts = [*dragons(20), "The rent is due", "The nets were mended. " * 40 + "A dragon sleeps."]
    random.Random(per_page).shuffle(texts)
    for memory_id in api.write("quest", *texts)[::3]:
        api.delete(f"games/quest/memories/{memory_id}")
    api.write("other", "Dragon 3 guards a bridge")
    run_jobs()
    embedder, standing = current_model.embedder(), {*api.journal("quest"), *api.journal("other")}
    for asked in ("Dragon 6 guards a bridge", "my landlord"):
        cosines = {text: float((embed_memory(embedder, text) @ embedder.embed_query(asked)).max()) for text in standing}
        for count in (1, 5, 50):
            found = world_search.match_texts(all_journals(World.objects.get()), asked, count).similarities
            best = sorted(standing, key=cosines.get, reverse=True)[:count]
            assert found == pytest.approx({vectors.hash_text(text): min(cosines[text], 1) for text in best}, abs=1e-6)


def test_without_chroma_a_players_few_old_rows_are_found_behind_anothers_many(api, settings, monkeypatch):
    settings.KINDS_IN_CHROMA = ()
    monkeypatch.setattr(world_search, "MOST_SCORED_DIRECTLY", 1)
    store(["The rent is due", "A cancelled flight"], "p1")
    store(dragons(30), "p2")
    run_jobs()
    assert sorted(nearest("A dragon guards a bridge", 3, player="p1")) == ["A cancelled flight", "The rent is due"]
