"""Writes rows while a player waits. The ORM builds each statement anew and prepares each value, even a null."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

from memoryhub.core.batches import batched

ROWS_PER_STATEMENT = 100
_TAKEN_AS_THEY_ARE = {"BigIntegerField", "BinaryField", "BooleanField", "CharField", "ForeignKey", "TextField"}


class _Column(NamedTuple):
    name: str  # quoted
    field: "Field[Any, Any]"
    needs_preparing: bool


def insert_all(rows: Sequence[Model], *, ignore_conflicts: bool = False) -> None:
    """Each row is told its id, unless conflicts are ignored."""
    if not rows:
        return
    meta, columns = rows[0]._meta, _columns_of(type(rows[0]))
    insert = f"INSERT INTO {meta.db_table} ({', '.join(column.name for column in columns)})"
    slots = f"({', '.join(['%s'] * len(columns))})"
    ending = "ON CONFLICT DO NOTHING" if ignore_conflicts else f"RETURNING {meta.pk.column}"
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        for batch in batched(rows, ROWS_PER_STATEMENT):
            cursor.execute(f"{insert} VALUES {', '.join([slots] * len(batch))} {ending}", _values(batch, columns))
            if not ignore_conflicts:
                # Ids rise from row to row, but SQLite promises no order for what it returns.
                for row, (pk,) in zip(batch, sorted(cursor.fetchall()), strict=True):
                    row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


def update_changed(row: Model, before: dict[str, Any]) -> None:
    """`before` is a copy of `vars(row)` as it is stored. Something must have changed."""
    now = vars(row)
    changed = [each for each in _columns_of(type(row)) if now[each.field.attname] != before[each.field.attname]]
    update = f"UPDATE {row._meta.db_table} SET {', '.join(f'{column.name} = %s' for column in changed)}"
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(f"{update} WHERE {row._meta.pk.column} = %s", [*_values([row], changed), row.pk])


@cache
def _columns_of(model: type[Model]) -> list[_Column]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    return [_Column(f'"{each.column}"', each, each.get_internal_type() not in _TAKEN_AS_THEY_ARE) for each in fields]


def _values(rows: Sequence[Model], columns: Sequence[_Column]) -> list[Any]:
    connection, values = connections[DEFAULT_DB_ALIAS], []
    for row in rows:
        for _, field, needs_preparing in columns:
            value = getattr(row, field.attname)
            values.append(field.get_db_prep_save(value, connection) if needs_preparing and value is not None else value)
    return values
