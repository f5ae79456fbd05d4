"""Puts changes of who may do what into each world's Activity."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User

from memoryhub.core.models import World
from memoryhub.dashboard import audit
from memoryhub.dashboard.models import Membership, Role

NO_ACCESS = "no role"


@contextmanager
def recording_changes_of_access(who: str) -> Iterator[None]:
    """By comparing, so that it covers roles, superusers, and accounts that are disabled or deleted."""
    before = _access()
    yield
    after = _access()
    worlds = World.objects.in_bulk()
    for world_id, name in sorted(before.keys() | after.keys()):
        old, new = before.get((world_id, name), NO_ACCESS), after.get((world_id, name), NO_ACCESS)
        if old != new and world_id in worlds:
            subject = audit.Subject(name, "settings/")
            audit.record(worlds[world_id], who, "changed a role", subject, f"From {old} to {new}.")


def _access() -> dict[tuple[int, str], str]:
    """By world and account."""
    roles = Membership.objects.filter(user__is_active=True).values_list("world", "user__username", "role")
    access = {(world_id, name): str(Role(role).label).lower() for world_id, name, role in roles}
    superusers = User.objects.filter(is_active=True, is_superuser=True).values_list("username", flat=True)
    return access | {
        (pk, name): "superuser" for pk in World.objects.values_list("pk", flat=True) for name in superusers
    }
