"""Loads a backup into an empty installation."""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import orjson
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import IntegrityError, connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from memoryhub.backups import archive
from memoryhub.core.batches import batched
from memoryhub.core.errors import Conflict, InvalidParams
from memoryhub.core.models import World
from memoryhub.core.transactions import write_transaction
from memoryhub.search import index
from memoryhub.search.embedding import text_kinds
from memoryhub.search.models import Vector

# What any command leaves in a folder that has never held data.
SCAFFOLDING = ("run", "secret.key", "memoryhub.sqlite3", "lost+found", ".")
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, ValidationError, IntegrityError)


def read_manifest(path: Path) -> archive.Manifest:
    try:
        with zipfile.ZipFile(path) as file:
            manifest: archive.Manifest = orjson.loads(file.read(archive.MANIFEST))
        manifest["migrations"] = [(app, name) for app, name in manifest["migrations"]]
        is_ours = manifest["format"] == archive.FORMAT
        is_newer = manifest["version"] > archive.VERSION
    except OSError as error:
        raise InvalidParams(f"Cannot read {path}: {error.strerror}.") from None
    except DAMAGE:
        is_ours = is_newer = False
    if not is_ours:
        raise InvalidParams(f"{path} is not a MemoryHub backup, or is cut off. An export is read by `import`.")
    if is_newer or not set(manifest["migrations"]) <= set(MigrationLoader(None).graph.nodes):
        raise InvalidParams(f"{path} was made by a newer MemoryHub. Upgrade this one first.")
    return manifest


def restore_backup(path: Path, manifest: archive.Manifest, advance: Callable[[int], None]) -> str:
    """All or nothing. Returns the backup's secret key, which is now the data folder's."""
    require_empty()
    executor = MigrationExecutor(connection)
    if not set(executor.loader.applied_migrations) <= set(manifest["migrations"]):
        raise Conflict("The database was already set up by this newer release. Restore into a new, empty one.")
    # The furthest of each app: naming an earlier one as well would ask to go back to it.
    executor.migrate([key for key in manifest["migrations"] if not _has_successor(key, manifest, executor.loader)])
    try:
        with zipfile.ZipFile(path) as file, write_transaction():
            secret_key = file.read(archive.SECRET_KEY).decode()
            _load_tables(file, manifest, advance)
    except DAMAGE as error:
        raise InvalidParams(f"{path} is damaged, and nothing was restored: {type(error).__name__}: {error}") from None
    (settings.DATA_DIR / "secret.key").touch(mode=0o600)
    (settings.DATA_DIR / "secret.key").write_text(secret_key)
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    _rebuild_derived()
    return secret_key


def require_empty() -> None:
    foreign = sorted(entry.name for entry in settings.DATA_DIR.iterdir() if not entry.name.startswith(SCAFFOLDING))
    present = connection.introspection.table_names()
    if foreign or any(model._meta.db_table in present and model.objects.exists() for model in (World, User)):
        holder = f"The folder {settings.DATA_DIR}" if foreign or connection.vendor == "sqlite" else "The database"
        raise Conflict(f"{holder} already holds data, and a restore overwrites nothing. Give it an empty one.")


def _has_successor(key: archive.Migration, manifest: archive.Manifest, loader: MigrationLoader) -> bool:
    return any(
        child.key[0] == key[0] and child.key in manifest["migrations"] for child in loader.graph.node_map[key].children
    )


def _load_tables(file: zipfile.ZipFile, manifest: archive.Manifest, advance: Callable[[int], None]) -> None:
    tables = dict(archive.tables(manifest["migrations"]))
    with connection.cursor() as cursor:
        # Content types and permissions may be there already, under other ids.
        for model in tables.values():
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for label, model in tables.items():
            for lines in batched(file.open(archive.member_of(label))):
                model._base_manager.bulk_create([_row_of(model, line) for line in lines])
                advance(len(lines))
            if model._base_manager.count() != manifest["rows"][label]:
                raise ValueError(f"rows of {label} are missing")
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)


def _row_of(model: type[models.Model], line: bytes) -> models.Model:
    values = orjson.loads(line)
    return model(**{field.attname: field.to_python(values[field.attname]) for field in model._meta.concrete_fields})


def _rebuild_derived() -> None:
    """Vectors came with the backup; Chroma gets them from jobs, once a worker runs."""
    with write_transaction():
        for kind in text_kinds():
            kind.after_backup_restored()
        Vector.objects.update(indexed=False)
        index.request_unsent()
