"""GameGirl Color's banks, in and out of its Redis."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gamemem.bank.storage import read_bank
from memoryhub.core import ids
from memoryhub.core.batches import batched
from memoryhub.core.errors import InvalidParams, StorageUnavailable
from memoryhub.core.models import World
from memoryhub.core.records.report import Skipped
from memoryhub.transfer.readers import gamegirl
from memoryhub.transfer.readers.contents import Contents

SCHEMES = ("redis://", "rediss://")
TIMEOUT_SECONDS = 10


def read_banks(url: str, only_game: str | None) -> Contents:
    skipped: list[Skipped] = []
    with _connected(url) as redis:
        contents = gamegirl.read(_strings(redis, only_game, skipped))
    contents.skipped += skipped
    return contents


def _strings(redis: Any, only_game: str | None, skipped: list[Skipped]) -> Iterator[tuple[str, str, bytes]]:
    for tier in gamegirl.TIERS:
        # SCAN may give a key twice.
        for keys in batched(sorted(set(redis.scan_iter(gamegirl.key_of(tier, only_game or "*"), count=1000))), 100):
            for key, value in zip(keys, redis.mget(keys), strict=True):
                name = key.decode(errors="replace")
                game = name.removeprefix(gamegirl.key_of(tier, ""))
                if not ids.ID.allows(game):
                    skipped.append(Skipped(item=name[:200], reason=f"Its game is not valid. {ids.ID.explanation}"))
                elif value is None:
                    skipped.append(Skipped(item=name, reason="It is not a string."))
                else:
                    yield tier, game, value


def write_banks(world: World, url: str) -> dict[str, int]:
    """In one Redis transaction. An empty tier only empties a key that is there."""
    written = {"games": 0, "bank": 0}
    with _connected(url) as redis, redis.pipeline() as pipeline:
        redis.ping()
        for game in world.games.order_by("pk").iterator():
            bank = read_bank(game)
            for name, tier in zip(gamegirl.TIERS, (bank.basic, bank.channel), strict=True):
                entries = [memory.to_dict() for memory in tier.values()]
                pipeline.set(gamegirl.key_of(name, game.name), json.dumps(entries), xx=not entries)
            written["games"] += bool(bank.basic or bank.channel)
            written["bank"] += len(bank.basic) + len(bank.channel)
        pipeline.execute()
    return written


@contextmanager
def _connected(url: str) -> Iterator[Any]:
    from redis import Redis, RedisError  # slow to load, and only the commands need it

    try:
        redis = Redis.from_url(url, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS)
        redis.connection_pool.make_connection()
    except (ValueError, TypeError):
        raise InvalidParams("The Redis URL is malformed. It looks like redis://HOST:6379/0.") from None
    try:
        with redis:
            yield redis
    except RedisError as error:
        raise StorageUnavailable(f"Redis failed: {error}") from None
