"""MemoryHub scaled out, with every part a process that a test can kill: the commands of docs/deployment.md."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from tests.support.api import Api, wait_for
from tests.support.server import MANAGE, PYTHONPATH, clean_environment, free_port, is_alive, status_of

BIN = Path(sys.executable).parent
WEBS, WORKERS = ("web1", "web2"), ("worker1", "worker2")
WEB_THREADS = 8


def program(name):
    found = shutil.which(
        name, path=os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]])
    )
    return found or pytest.skip(f"needs {name} on the PATH")


class Cluster:
    def __init__(self, folder, interface):
        self.folder = folder
        self.ports = ports = {name: free_port() for name in ("postgres", "redis", "chroma", *WEBS)}
        self.running = {}
        self.env = {
            **clean_environment(),
            "PYTHONPATH": PYTHONPATH,
            "MEMORYHUB_DATABASE_URL": f"postgres://hub@127.0.0.1:{ports['postgres']}/postgres",
            "MEMORYHUB_REDIS_URL": f"redis://127.0.0.1:{ports['redis']}/0",
            "MEMORYHUB_CHROMA_URL": f"http://127.0.0.1:{ports['chroma']}",
            "MEMORYHUB_SECRET_KEY": secrets.token_hex(32),
        }
        threads = ["--blocking-threads", WEB_THREADS, "--blocking-threads-idle-timeout", 5]
        granian = [BIN / "granian", "--interface", interface, f"memoryhub.{interface}:application"]
        granian += threads if interface == "wsgi" else []
        self.commands = {
            "postgres": [
                program("postgres"),
                "-D",
                folder / "db",
                "-h",
                "127.0.0.1",
                "-p",
                ports["postgres"],
                "-k",
                folder,
            ],
            "redis": [program("redis-server"), "--bind", "127.0.0.1", "--port", ports["redis"], "--save", ""],
            "chroma": [
                BIN / "chroma",
                "run",
                "--path",
                folder / "index",
                "--host",
                "127.0.0.1",
                "--port",
                ports["chroma"],
            ],
            **{name: [*granian, "--port", ports[name]] for name in WEBS},
            **{name: [BIN / "celery", "-A", "memoryhub", "worker", "-n", name] for name in WORKERS},
        }

    def use_sqlite(self):
        """All on one data folder, as under `serve`."""
        del self.env["MEMORYHUB_DATABASE_URL"], self.env["MEMORYHUB_REDIS_URL"]
        del self.commands["postgres"], self.commands["redis"]

    def data_folder_of(self, name):
        return str(self.folder / (name if "postgres" in self.commands else "data"))

    def start(self, *names):
        for name in names:
            with (self.folder / f"{name}.log").open("a") as log:
                self.running[name] = subprocess.Popen(
                    [*map(str, self.commands[name])],
                    env={**self.env, "MEMORYHUB_DATA_DIR": self.data_folder_of(name), "PGAPPNAME": name},
                    cwd=self.folder,
                    stdout=log,
                    stderr=log,
                    user=_database_user() if name == "postgres" else None,
                )

    def family(self, name):
        """The process and all that it has started."""
        head = psutil.Process(self.running[name].pid)
        return [head, *head.children(recursive=True)]

    def signal(self, name, number):
        family = self.family(name)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return family

    def kill(self, *names):
        for name in names:
            family = self.signal(name, signal.SIGKILL)
            self.running.pop(name).wait()
            wait_for(lambda family=family: not any(map(is_alive, family)), f"{name} to end")

    def command(self, *arguments):
        env = {**self.env, "MEMORYHUB_DATA_DIR": self.data_folder_of("commands")}
        return subprocess.run([*MANAGE, *arguments], env=env, capture_output=True, text=True, check=True).stdout.strip()

    def url(self, name):
        return f"http://127.0.0.1:{self.ports[name]}"

    def wait_until_ready(self):
        wait_for(lambda: all(status_of(f"{self.url(web)}/ready") == 200 for web in WEBS), "both to be ready")

    def apis(self, world):
        """One key, at each web server."""
        token = self.command("key", "create", "--world", world)
        return [Api(httpx.Client(base_url=self.url(web), timeout=60), world, token) for web in WEBS]


def _database_user():
    """PostgreSQL refuses to run as root."""
    return "postgres" if os.geteuid() == 0 else None


@contextmanager
def running_cluster(*, database="postgres", interface="wsgi", **variables):
    # Not under pytest's folder, which the database's user may not enter.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cluster = Cluster(folder, interface)
        cluster.env |= variables
        if _database_user():
            shutil.chown(folder, _database_user())
        initdb = [program("initdb"), "--auth=trust", "-U", "hub", "-E", "UTF8", "--locale=C", "--no-sync", "db"]
        subprocess.run(initdb, cwd=folder, user=_database_user(), check=True, capture_output=True)
        try:
            if database == "sqlite":
                cluster.use_sqlite()
            else:
                cluster.start("postgres", "redis")
                wait_for(lambda: "ready to accept" in (folder / "postgres.log").read_text(), "PostgreSQL")
            cluster.start("chroma")
            cluster.command("migrate")
            cluster.start(*WEBS, *WORKERS)
            cluster.wait_until_ready()
            yield cluster
        finally:
            cluster.kill(*list(cluster.running))
