"""Tells whoever keeps a record of activity what a key or a command did. That is the dashboard, which is above."""

from collections.abc import Mapping

from django.dispatch import Signal

from memoryhub.core.models import ApiKey, World

COMMAND_LINE = "the command line"

key_acted = Signal()
command_changed_key = Signal()


def name_of(key: ApiKey) -> str:
    """No account can have it, since it has a space."""
    return f"key {key.public_id}"


def announce(key: ApiKey, world: World, did: str, ids: Mapping[str, str]) -> None:
    """Call it in the transaction that did it. `ids` are the parts of the route's path."""
    key_acted.send(None, key=key, world=world, did=did, ids=ids)
