"""API keys. Only a token's hash is stored."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError
from django.db.models import Q
from django.utils import timezone

from memoryhub.core.errors import InvalidParams, NotFound, StorageUnavailable
from memoryhub.core.limits import MAX_NAME
from memoryhub.core.models import ApiKey
from memoryhub.core.transactions import write_transaction
from memoryhub.core.worlds import ensure_world

TOKEN = re.compile(r"[!-~]{32,256}")
TOKEN_PREFIX = "mh_"
SHOWN_CHARACTERS = 7
USE_NOTED_EVERY = timedelta(minutes=5)


def hash_token(token: str) -> str:
    # Tokens are long and random, so a slow hash would add nothing but time to every request.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def create_key(*, worlds: Sequence[str], read_only: bool = False, name: str = "", token: str | None = None) -> str:
    """Creates the key and any missing worlds, and returns its token for the only time."""
    if len(name) > MAX_NAME:
        raise InvalidParams.of({"name": f"Must have at most {MAX_NAME} characters."})
    token = token or TOKEN_PREFIX + secrets.token_urlsafe(32)
    with write_transaction():
        key = ApiKey.objects.create(
            public_id=secrets.token_hex(6),
            token_hash=hash_token(token),
            prefix=token[:SHOWN_CHARACTERS],
            name=name,
            read_only=read_only,
        )
        key.worlds.set([ensure_world(world) for world in worlds])
    return token


def note_use(key: ApiKey) -> None:
    """It makes no request wait or fail: the next one tries again."""
    now = timezone.now()
    if key.last_used_at and now - key.last_used_at < USE_NOTED_EVERY:
        return
    with suppress(StorageUnavailable, DatabaseError), write_transaction(patience=0):
        if ApiKey.objects.filter(pk=key.pk).select_for_update(skip_locked=True).exists():
            ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)


def revoke_key(id_or_token: str) -> ApiKey:
    with write_transaction():
        key = ApiKey.objects.filter(Q(public_id=id_or_token) | Q(token_hash=hash_token(id_or_token))).first()
        if key is None:
            raise NotFound("No key has that id or token. `memoryhub key list` shows the ids.")
        key.revoked_at = key.revoked_at or timezone.now()
        key.save(update_fields=["revoked_at"])
    return key
