from typing import Any

from django.core.management import CommandParser

from memoryhub.core import keys
from memoryhub.core.activity import command_changed_key
from memoryhub.core.commands import HubCommand, migrate
from memoryhub.core.models import ApiKey


class Command(HubCommand):
    help = "Creates, lists and revokes API keys."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="Print a new token, creating its worlds where missing.")
        create.add_argument("--world", action="append", required=True, help="Repeat it for several worlds.")
        create.add_argument("--read-only", action="store_true", help="It may read, recall and ask for contexts.")
        create.add_argument("--name", default="", help="What the key is for; shown by `key list`.")
        actions.add_parser("list", help="Show every key's id, access and worlds.")
        revoke = actions.add_parser("revoke", help="Stop a key from working, at once.")
        revoke.add_argument("key", help="Its id from `key list`, or its token.")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        migrate()
        if action == "create":
            token = keys.create_key(worlds=options["world"], read_only=options["read_only"], name=options["name"])
            command_changed_key.send(None, key=ApiKey.objects.get(token_hash=keys.hash_token(token)), did="made a key")
            self.stdout.write(token)
        elif action == "revoke":
            key = keys.revoke_key(options["key"])
            command_changed_key.send(None, key=key, did="revoked a key")
            self.stdout.write(f"Revoked {key.public_id}.")
        else:
            for key in ApiKey.objects.prefetch_related("worlds").order_by("pk"):
                self.stdout.write(_describe(key))


def _describe(key: ApiKey) -> str:
    access = "revoked" if key.revoked_at else "read-only" if key.read_only else "read-write"
    worlds = ",".join(sorted(world.name for world in key.worlds.all()))
    return f"{key.public_id}  {key.created_at:%Y-%m-%d}  {access:<10}  {worlds}  {key.name}".rstrip()
