from collections.abc import Iterator
from contextlib import contextmanager

from memoryhub.core import ids
from memoryhub.core.errors import NotFound
from memoryhub.core.models import World
from memoryhub.core.transactions import write_transaction

# Imports and erasures share this topic, so that neither an import nor its retry undoes a later erasure.
WHOLE_WORLD = "world"


def ensure_world(name: str) -> World:
    with write_transaction():
        return World.objects.get_or_create(name=ids.WORLD.check("world", name))[0]


def get_world(name: str) -> World:
    world = World.objects.filter(name=ids.WORLD.check("world", name)).first()
    if world is None:
        raise NotFound(f"There is no world {name!r}. `memoryhub key create --world {name}` makes it.")
    return world


@contextmanager
def locking_world(world_id: int) -> Iterator[None]:
    """A transaction that holds the world's row. Imports, erasures and writers of feedback take turns by it."""
    with write_transaction():
        # Not a key lock, which would also hold up every other row that refers to the world.
        World.objects.filter(pk=world_id).select_for_update(no_key=True).exists()
        yield
