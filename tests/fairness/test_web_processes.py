import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import psycopg

CALLERS, LIMIT = 40, 100


def test_several_web_processes_share_the_rate_limit_and_the_counts_and_bound_their_connections(own_server):
    server = own_server.start(MEMORYHUB_WEB_PROCESSES="2", MEMORYHUB_RATE_LIMIT=f"{LIMIT}/hour")
    api, watcher = server.api(), server.api()
    assert len(server.children("granian")) == 1 + 2

    def ask(_):
        # On a connection of its own, which may reach either process.
        return httpx.get(f"{server.url}/api/v1/worlds/{api.world}/games", headers=api.headers, verify=False, timeout=60)

    with ThreadPoolExecutor(CALLERS) as callers:
        replies = list(callers.map(ask, range(3 * LIMIT)))
    waits = [int(reply.headers["Retry-After"]) for reply in replies if reply.status_code == 429]
    allowed = len(replies) - len(waits)
    hour_turned = max(waits) > 3500
    assert allowed == LIMIT or (hour_turned and allowed <= 2 * LIMIT)
    counts = re.findall(
        r'seconds_count\{method="GET",route="[^"]*/games".*\} (\S+)', watcher.send("GET", "/metrics").text
    )
    assert sum(map(float, counts)) == len(replies)
    if url := server.env.get("MEMORYHUB_DATABASE_URL"):
        with psycopg.connect(url) as database:
            connections = database.execute("SELECT FROM pg_stat_activity WHERE datname = current_database()").rowcount
        assert connections < CALLERS
