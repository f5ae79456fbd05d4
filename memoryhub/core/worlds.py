from memoryhub.core import ids
from memoryhub.core.errors import NotFound
from memoryhub.core.models import World
from memoryhub.core.transactions import write_transaction


def ensure_world(name: str) -> World:
    with write_transaction():
        return World.objects.get_or_create(name=ids.WORLD.check("world", name))[0]


def get_world(name: str) -> World:
    world = World.objects.filter(name=ids.WORLD.check("world", name)).first()
    if world is None:
        raise NotFound(f"There is no world {name!r}. `memoryhub key create --world {name}` makes it.")
    return world
