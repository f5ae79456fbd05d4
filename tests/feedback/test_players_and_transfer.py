from collections import Counter

import orjson
import pytest
from django.apps import apps

from feedback import kinds, transfer
from feedback.rows import Stored
from memoryhub.core.api.rendering import to_json
from memoryhub.core.errors import InvalidParams
from memoryhub.core.worlds import get_world
from memoryhub.privacy.export import export_player
from memoryhub.search.embedder import Embedder
from memoryhub.search.models import Vector
from tests.feedback.support import answer, decide, episodes, link, marks, query
from tests.support.jobs import run_jobs


def exported(api):
    world = get_world(api.world)
    return orjson.loads(to_json([[line.fields for line in kind.export(world)] for kind in kinds.KINDS]))


def erase(api, player):
    erased = Counter()
    for kind in kinds.KINDS:
        erased.update(kind.erase_player(get_world(api.world), [player]))
    return erased


def import_into(api, trajectories, answers):
    world = get_world(api.world)
    return transfer.import_trajectories(world, trajectories), transfer.import_feedback(world, answers)


def test_a_players_export_holds_only_what_is_theirs(api):
    for player in ("p1", "p2", None):
        decide(api, f"of-{player}", player=player)
        answer(api, "shared", player=player, unexpected_effects=f"Said by {player}.")
    export = export_player(get_world(api.world), "p1")
    assert [own["episode_id"] for own in export["trajectories"]] == ["of-p1"]
    assert [own["unexpected_effects"] for own in export["feedback"]] == ["Said by p1."]


def test_erasure_leaves_no_name_word_or_vector_and_spares_what_others_share(api):
    decide(api, "shared")
    decide(api, "same", player="leaver")
    decide(api, "own", "A secret debt", player="leaver")
    for words in ("A secret first draft.", "A secret correction."):
        answer(api, "shared", player="leaver", unexpected_effects=words)
        run_jobs()
    counts = erase(api, "leaver")
    assert counts == {"trajectories": 2, "feedback": 1, "vectors": 2}
    everything = str([list(model.objects.values()) for model in apps.get_models()])
    assert "leaver" not in everything
    assert "secret" not in everything
    assert Vector.objects.count() == 1
    assert episodes(query(api, player="*")) == ["shared"]


def test_erasure_stays_within_its_world(api, outsider):
    answer(outsider, "rent", player="p1")
    url = link(outsider, player="p1")
    erase(api, "p1")
    assert marks(outsider) == [7]
    assert api.http.get(url).status_code == 200


def test_an_erasure_while_the_model_runs_leaves_no_vector(api, monkeypatch):
    decide(api, "own", player="p1")
    embed_many = Embedder.embed_many

    def erase_meanwhile(embedder, *arguments):
        erase(api, "p1")
        return embed_many(embedder, *arguments)

    monkeypatch.setattr(Embedder, "embed_many", erase_meanwhile)
    run_jobs()
    assert query(api, player="*")["results"] == []
    assert not Vector.objects.exists()


@pytest.mark.in_process
def test_erasure_withdraws_the_links_from_before_it(api):
    for _ in range(2):
        url = link(api, player="p1")
        assert api.http.get(url).status_code == 200
        erase(api, "p1")
        refused = api.http.post(url, data={"overall_effectiveness": 5})
        assert (refused.status_code, marks(api)) == (410, [])
        assert "withdrawn" in refused.text


def test_an_export_imports_unchanged_and_only_once(api, outsider):
    decide(api, "rent", player="p1", reasoning="Split it.")
    answer(api, "rent", 2, player="p1")
    answer(api, "rent", 8, player="p1", domains_improved=["time"], resolution_time_hours=1.5)
    answer(api, "rent")
    answer(api, "rent")
    export = exported(api)
    assert import_into(outsider, *export) == (Stored(added=1), Stored(added=3))
    assert import_into(outsider, *export) == import_into(api, *export) == (Stored(), Stored())
    assert exported(outsider) == export
    assert query(outsider, player="p1") == query(api, player="p1")
    answer(outsider, "rent", 1, player="p1")
    assert marks(outsider) == [1, 7, 7]


def test_a_newer_file_brings_a_trajectory_up_to_date(api):
    decide(api, "rent")
    run_jobs()
    [[trajectory], _] = exported(api)
    assert import_into(api, [trajectory | {"conflict_title": "A dragon"}], [])[0] == Stored(updated=1)
    assert query(api, "A dragon")["results"][0]["similarity"] > 0.99


def test_a_bad_item_late_in_an_import_stores_nothing(api):
    good = [{"answer_id": f"a{n}", "episode_id": "rent", "overall_effectiveness": 5} for n in range(501)]
    with pytest.raises(InvalidParams, match="overall_effectiveness"):
        import_into(api, [], [*good, good[0] | {"overall_effectiveness": 11}])
    assert marks(api) == []
