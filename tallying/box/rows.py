"""Running SQL that is written by hand, for what every ballot does: the ORM takes several times as long to build it."""

import json
from collections.abc import Iterator, Mapping, Sequence, Sized
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.utils import CursorWrapper

Row = TypeVar("Row", bound=models.Model)


def run(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    """The rows of a query as the driver gives them."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        _execute(cursor, sql, values)
        return cursor.fetchall()


def rows_changed(sql: str, *values: Any) -> int:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        _execute(cursor, sql, values)
        return int(cursor.cursor.rowcount)


def marks_for(values: Sized) -> str:
    return ", ".join(["%s"] * len(values))


def select(model: type[Row], clauses: str, *values: Any) -> list[Row]:
    """`clauses` are all that follows FROM and the model's table."""
    return [_load(model, iter(row)) for row in run(f"{_selecting(model)} {clauses}", *values)]


def select_both(model: type[models.Model], other: type[models.Model], clauses: str, *values: Any) -> Sequence[Any]:
    """The first pair that is found, or nothing. `clauses` start by joining the other's table."""
    for row in run(f"{_selecting(model, other)} {clauses}", *values):
        columns = iter(row)
        return _load(model, columns), _load(other, columns)
    return ()


def insert(row: models.Model) -> None:
    """For a row that brings its own primary key."""
    fields = row._meta.concrete_fields
    columns, marks = ", ".join(f'"{field.column}"' for field in fields), marks_for(fields)
    rows_changed(f"INSERT INTO {row._meta.db_table} ({columns}) VALUES ({marks})", *_values(row, fields))
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: models.Model, names: Sequence[str], only_if: Mapping[str, Any] = {}) -> bool:
    """Stores these fields if the columns of `only_if` still have those values, and says whether it did."""
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    conditions = " AND ".join(f'"{column}" = %s' for column in (row._meta.pk.column, *only_if))
    values = (*_values(row, fields), row.pk, *only_if.values())
    return bool(rows_changed(f"UPDATE {row._meta.db_table} SET {changes} WHERE {conditions}", *values))


def _execute(cursor: CursorWrapper, sql: str, values: Sequence[Any]) -> None:
    adapt_moment = cursor.db.ops.adapt_datetimefield_value
    cursor.execute(sql, [adapt_moment(each) if isinstance(each, datetime) else each for each in values])


def _values(row: models.Model, fields: Sequence[Any]) -> list[Any]:
    values = ((field, getattr(row, field.attname)) for field in fields)
    return [json.dumps(value) if isinstance(field, models.JSONField) else value for field, value in values]


@cache
def _selecting(*selected: type[models.Model]) -> str:
    columns = (
        f'{model._meta.db_table}."{field.column}"' for model in selected for field in model._meta.concrete_fields
    )
    return f"SELECT {', '.join(columns)} FROM {selected[0]._meta.db_table}"


def _load(model: type[Row], columns: Iterator[Any]) -> Row:
    names, converted = _fields_of(model)
    values = [next(columns) for _name in names]
    for at, field in converted:
        values[at] = _converted(field, values[at])
    return model.from_db(DEFAULT_DB_ALIAS, names, values)


@cache
def _fields_of(model: type[models.Model]) -> tuple[list[str], list[tuple[int, Any]]]:
    """Their names, and by place those whose values the driver does not give as Django does."""
    fields = model._meta.concrete_fields
    unlike = (models.JSONField, models.DateTimeField)
    converted = [(at, field) for at, field in enumerate(fields) if isinstance(field, unlike)]
    return [field.attname for field in fields], converted


def _converted(field: Any, value: Any) -> Any:
    if isinstance(value, datetime):  # SQLite keeps UTC without saying so
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    return json.loads(value) if isinstance(field, models.JSONField) and value is not None else value
