import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memoryhub.client import Client


@pytest.fixture(scope="package")
def key(server):
    worlds = ("--world", "client-a", "--world", "client-b", "--world", "client-tour")
    return server.command("key", "create", *worlds).stdout


@pytest.fixture
def hub(server, key):
    with Client(server.url, key, world="client-a", timeout=120) as client:
        yield client


class StandIn(ThreadingHTTPServer):
    """Gives `answers` in turn, the last for good: (status, content, headers?), "drop" or "hang"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.requests, self.released = [], [], threading.Event()

    def client(self, *answers, **options):
        self.answers = list(answers)
        return Client(self.url, "token", world="w", **options)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append({"path": self.path, "body": body, "port": self.client_address[1]})
        answer = self.server.answers.pop(0) if len(self.server.answers) > 1 else self.server.answers[0]
        if answer == "hang":
            self.server.released.wait()
        if answer in ("hang", "drop"):
            self.close_connection = True
            return
        status, content, *headers = answer
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in (("Content-Length", len(content)), *headers):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()
