"""API keys. Only a token's hash is stored."""

import hashlib
import re
import secrets
from collections.abc import Sequence

from django.db.models import Q
from django.utils import timezone

from memoryhub.core.errors import InvalidParams, NotFound
from memoryhub.core.limits import MAX_NAME
from memoryhub.core.models import ApiKey
from memoryhub.core.transactions import write_transaction
from memoryhub.core.worlds import ensure_world

TOKEN = re.compile(r"[!-~]{32,256}")
TOKEN_PREFIX = "mh_"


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
            public_id=secrets.token_hex(6), token_hash=hash_token(token), name=name, read_only=read_only
        )
        key.worlds.set([ensure_world(world) for world in worlds])
    return token


def revoke_key(id_or_token: str) -> ApiKey:
    with write_transaction():
        key = ApiKey.objects.filter(Q(public_id=id_or_token) | Q(token_hash=hash_token(id_or_token))).first()
        if key is None:
            raise NotFound("No key has that id or token. `memoryhub key list` shows the ids.")
        key.revoked_at = key.revoked_at or timezone.now()
        key.save(update_fields=["revoked_at"])
    return key
