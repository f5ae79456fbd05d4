"""The harbour world of `serve --demo`."""

import json
from typing import Any

from django.utils.crypto import salted_hmac

from gamemem.games.revisions import GameRef
from gamemem.journal.services import write_memories
from memoryhub.core import keys
from memoryhub.core.models import ApiKey
from memoryhub.core.worlds import ensure_world

WORLD = "harbour"
GAME = "demo"
MARA = "demo.mara"
PLAYER = "demo.player.001"

JOURNAL: list[dict[str, Any]] = [
    {"text": "A storm tore the ferry from its mooring.", "kind": "observation"},
    {"text": "I found your sea chart under the pier.", "speaker": "Wren", "player": PLAYER, "witnesses": [MARA]},
    {"text": "That was my father's. Your crossings are free.", "speaker": "Mara", "player": PLAYER},
    {"text": "Wren took the lighthouse key from its hook.", "kind": "observation", "witnesses": []},
]


def load_demo(url: str) -> list[str]:
    """Safe to run at every start. Returns what to tell the user."""
    world = ensure_world(WORLD)
    memories = [{"id": f"demo.{turn}", "turn": turn, **memory} for turn, memory in enumerate(JOURNAL, 1)]
    write_memories(GameRef(world, GAME), memories)

    # Derived from the secret key, so that every start can print the same token although none is stored.
    token = keys.TOKEN_PREFIX + salted_hmac("demo key", WORLD, algorithm="sha256").hexdigest()[:40]
    key = ApiKey.objects.filter(token_hash=keys.hash_token(token)).first()
    if key is None:
        keys.create_key(worlds=[WORLD], name="demo", token=token)
    elif key.revoked_at:
        return [f"The demo's key was revoked. `memoryhub key create --world {WORLD}` makes another."]
    body = json.dumps({"npc": MARA, "player": PLAYER, "queries": ["Why do I travel for free?"], "limit": 2})
    return [
        f"Key for the demo world, {WORLD}: {token}",
        "Try:",
        f"  curl {url}/api/v1/worlds/{WORLD}/games/{GAME}/recall -H 'Authorization: Bearer {token}' "
        f"-H 'Content-Type: application/json' -d '{body}'",
    ]
