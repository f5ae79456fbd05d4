import json
import stat
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.support.api import Api, recalled, wait_for
from tests.support.server import Server, vectors_in_chroma


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Not the shared one, whose backup would hold the worlds of whatever tests came before."""
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server.start()


@pytest.fixture(scope="module")
def original(server, tmp_path_factory):
    """A world, and a backup taken while batches of ten were being written to it."""
    api, file = server.api(), tmp_path_factory.mktemp("backup") / "hub.zip"
    api.write("quest", "A wolf killed two lambs.", "It rained.")
    api.save("quest", "chapter")
    api.write("quest", "The mill burned.")
    api.wait_until_embedded("quest")
    link = api.post("trajectories", conflict_title="A ferry strike", route_taken="talk", total_reward=3)[
        "follow_up_url"
    ]
    done = threading.Event()

    def write_on():
        while not done.wait(0.02):
            api.write("busy", *["One of ten."] * 10)

    with ThreadPoolExecutor() as threads:
        writing = threads.submit(write_on)
        backup = server.command("backup", file)
        done.set()
        writing.result()
    assert backup.returncode == 0, backup.stderr
    return api, file, urlsplit(link).path


def test_a_restored_backup_holds_the_world(original, tmp_path):
    source, file, _ = original
    with Server(tmp_path) as copy:
        assert copy.command("restore", file).returncode == 0
        assert copy.command("export", tmp_path / "world.jsonl", "--world", source.world).returncode == 0
    assert "The mill burned." in (tmp_path / "world.jsonl").read_text()


@pytest.mark.slow
def test_a_backup_taken_under_load_restores_keys_staff_saves_links_and_the_index(server, original, tmp_path):
    source, file, link = original
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with Server(tmp_path) as copy:
        assert copy.command("restore", file).returncode == 0
        api = Api(copy.start().http, source.world, source.token)
        assert "password" not in copy.log, "the first admin came with the backup"
        assert api.recall("quest", "Which predator attacks sheep?") == source.recall(
            "quest", "Which predator attacks sheep?"
        )
        assert api.get("games/busy")["memories"] == len(api.journal("busy")) > 0
        assert len(api.journal("busy")) % 10 == 0
        api.restore("quest", "chapter")
        api.write("quest", "A new day.")
        assert recalled(api.recall("quest", "anything")) == ["A wolf killed two lambs.", "It rained.", "A new day."]
        assert "A ferry strike" in copy.http.get(link).raise_for_status().text

        wait_for(lambda: vectors_in_chroma(copy.chroma_url) == 1, "the index to be rebuilt")

        refused = copy.command("restore", file)
        assert (refused.returncode, "already holds data" in refused.stderr) == (2, True)
        assert api.journal("quest")[-1] == "A new day."


def test_a_backup_overwrites_nothing_but_an_earlier_backup(server, tmp_path):
    with zipfile.ZipFile(tmp_path / "card.charx", "w") as card:
        card.writestr("card.json", "{}")
    assert server.command("backup", tmp_path / "card.charx").returncode == 2
    assert zipfile.ZipFile(tmp_path / "card.charx").namelist() == ["card.json"]


def rewritten(file, target, member, change):
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return target


@pytest.mark.slow
def test_a_cut_off_newer_or_damaged_backup_is_refused_and_leaves_the_folder_usable(original, tmp_path):
    _, file, _ = original
    (tmp_path / "cut").write_bytes(file.read_bytes()[:-200])
    newer = rewritten(file, tmp_path / "newer", "manifest.json", lambda m: json.dumps({**json.loads(m), "version": 99}))
    short = rewritten(file, tmp_path / "short", "tables/gamemem.memory.jsonl", lambda rows: rows.partition(b"\n")[2])
    # Embedded whatever the source is: a backup moves between the two kinds of database.
    with Server(tmp_path, embedded=True) as copy:
        for bad, cause in ((tmp_path / "cut", "cut off"), (newer, "newer MemoryHub"), (short, "damaged")):
            refused = copy.command("restore", bad)
            assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr
        assert copy.command("restore", file).returncode == 0


@pytest.mark.slow
def test_a_backup_from_before_a_migration_is_brought_up_to_date(tmp_path):
    insert = "INSERT INTO core_world (name, created_at) VALUES ('old', '2026-01-01 00:00:00')"
    with Server(tmp_path / "old") as old, Server(tmp_path / "new") as new:
        old.command("migrate", "core", "0001")
        old.command("shell", "-c", f"from django.db import connection; connection.cursor().execute({insert!r})")
        assert old.command("backup", tmp_path / "old.zip").returncode == 0
        assert new.command("restore", tmp_path / "old.zip").returncode == 0
        assert (
            new.command(
                "shell",
                "-v0",
                "-c",
                "from memoryhub.core.models import World as W; print(W.objects.get(name='old').basic_size)",
            ).stdout
            == "50\n"
        )
