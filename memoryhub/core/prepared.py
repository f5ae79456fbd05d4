"""Queries that run on every request. Building one with the ORM takes many times longer than running it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.db.models.sql import Query

Row = TypeVar("Row", bound=models.Model)

ROWS_PER_FETCH = 2000


class Slot(models.Expression):
    """Stands in a filter for a string or a whole number that is given when the query runs."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=models.Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class PreparedQuery(Generic[Row]):
    """A queryset that is turned into SQL once, at first use."""

    def __init__(self, build: Callable[[], models.QuerySet[Row, Any]]) -> None:
        self._build = build

    @cached_property
    def _plan(self) -> tuple[type[Row], str, Any, list[Any]]:
        queryset = self._build()
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return queryset.model, sql, parameters, [column for column, _, _ in compiler.select]

    def tuples(self, **values: str | int) -> Iterator[Any]:
        """The selected columns of each row, as Python values."""
        model, sql, parameters, columns = self._plan
        with connection.cursor() as cursor:
            cursor.execute(sql, [values[given.name] if isinstance(given, Slot) else given for given in parameters])
            while rows := cursor.fetchmany(ROWS_PER_FETCH):
                compiler = Query(model).get_compiler(connection=connections[DEFAULT_DB_ALIAS])
                yield from compiler.apply_converters(rows, compiler.get_converters(columns))

    def all(self, **values: str | int) -> list[Row]:
        """For a queryset of whole rows of one model."""
        model, _, _, columns = self._plan
        names = [column.target.attname for column in columns]
        return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in self.tuples(**values)]

    def first(self, **values: str | int) -> Row | None:
        return next(iter(self.all(**values)), None)
