"""A stand-in for an OpenAI-compatible endpoint."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StandIn(ThreadingHTTPServer):
    """`answer` is the model's text, a status, raw bytes, or a function of the user message that gives one of them."""

    answer = ""
    # Given the request's body, it gives a status, headers and a JSON value, or None to go by `answer`.
    dialect = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.released = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "authorization": self.headers["Authorization"], **body})
        if self.server.dialect and (reply := self.server.dialect(body)):
            return self._send(*reply)
        answer = self.server.answer
        answer = answer(body["messages"][-1]["content"]) if callable(answer) else answer
        if isinstance(answer, str):
            choice = {"index": 0, "message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
            answer = json.dumps({"object": "chat.completion", "choices": [choice]}).encode()
        with suppress(OSError):  # the caller may have given up
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else b"")
        return None

    def _send(self, status, headers, value):
        self.send_response(status)
        for name, header in headers.items():
            self.send_header(name, header)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_llm():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()
