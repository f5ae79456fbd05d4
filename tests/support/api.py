"""One world's API as tests speak to it, in process or over a socket."""

import time


class Api:
    def __init__(self, http, world, token):
        self.http, self.world, self.token = http, world, token
        self.headers = {"Authorization": f"Bearer {token}"}

    def send(self, method, path, body=None, *, headers=None, **options):
        """The raw reply. `path` is relative to the world, unless it starts with a slash or a scheme."""
        url = path if path.startswith(("/", "http")) else f"/api/v1/worlds/{self.world}/{path}"
        return self.http.request(method, url, json=body, headers={**self.headers, **(headers or {})}, **options)

    def call(self, method, path, body=None, **options):
        """The content of a reply that must be a success."""
        reply = self.send(method, path, body, **options)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def refusal(self, status, method, path, body=None, **options):
        """The error of a reply that must have this status."""
        reply = self.send(method, path, body, **options)
        assert reply.status_code == status, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json()["error"]

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, **body):
        return self.call("POST", path, body)

    def put(self, path, **body):
        return self.call("PUT", path, body or None)

    def patch(self, path, **body):
        return self.call("PATCH", path, body)

    def delete(self, path):
        return self.call("DELETE", path)

    def listed(self, path):
        """Every page of a list."""
        results = []
        while path:
            page = self.get(path)
            results += page["results"]
            path = page["next"]
        return results

    def write(self, game, *memories):
        """Each memory is its text, or its fields. Returns their ids."""
        memories = [{"text": memory} if isinstance(memory, str) else memory for memory in memories]
        batches = [memories[start : start + 1000] for start in range(0, len(memories), 1000)]
        return [id_ for batch in batches for id_ in self.post(f"games/{game}/memories", memories=batch)["ids"]]

    def journal(self, game):
        return [memory["text"] for memory in self.listed(f"games/{game}/memories")]

    def recall(self, game, *queries, **options):
        return self.post(f"games/{game}/recall", queries=queries, **options)

    def basic(self, game, label, content="Something.", **fields):
        return self.post(f"games/{game}/basic", label=label, content=content, **fields)

    def channel(self, game, label, content="Something.", **fields):
        return self.post(f"games/{game}/channel", label=label, content=content, **fields)

    def save(self, game, name):
        return self.put(f"games/{game}/saves/{name}")

    def restore(self, game, name):
        return self.post(f"games/{game}/restore", save=name)

    def lore(self, *entries):
        return self.post("lore", entries=[{"text": entry} if isinstance(entry, str) else entry for entry in entries])[
            "ids"
        ]

    def persona(self, npc, persona, **fields):
        return self.put(f"npcs/{npc}", persona=persona, **{"confirmation": "reviewed", **fields})

    def encounter(self, npc, player, game=None, **fields):
        path = f"{f'games/{game}/' if game else ''}npcs/{npc}/players/{player}"
        return self.put(path, **{"event_id": "e1", "confirmation": "game_confirmed", **fields})

    def snapshot(self, npc, player, game=None):
        return self.get(f"{f'games/{game}/' if game else ''}npcs/{npc}/context?player={player}")["player_reference"]

    def context(self, game, *lines, **options):
        return self.post(f"games/{game}/context", messages=[{"speaker": "Wren", "text": t} for t in lines], **options)

    def wait_until_embedded(self, game, pause=0.05):
        wait_for(lambda: self.get(f"games/{game}")["pending"] == 0, f"{game} to be embedded", 300, pause)

    def has_no_backlog(self):
        return "memoryhub_jobs{" not in self.send("GET", "/metrics").raise_for_status().text

    def wait_for_job(self, job_id):
        def finished():
            job = self.get(f"jobs/{job_id}")
            return job["status"] in ("done", "failed") and job

        return wait_for(finished, f"job {job_id}")


def recalled(reply, field="text"):
    """One field of each memory of a recall, in the reply's order."""
    return [memory[field] for group in reply["groups"] for memory in group["memories"]]


def wait_for(condition, what, seconds=90, pause=0.05):
    """The first true value of `condition`. The deadline is only there so that a broken test ends."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(pause)
    return value


def labels(reply):
    return [memory["label"] for memory in reply["memories"]]
