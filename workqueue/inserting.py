"""Inserting many rows at little cost."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db import connection, models

from workqueue.pieces import ROWS_AT_ONCE, in_batches

Row = Mapping[str, Any]


def insert_rows(model: type[models.Model], rows: Sequence[Row], *, skip_taken: bool = False) -> None:
    """As `bulk_create`, which spends ten times as long building its SQL, under the lock.

    Each row has the same keys, which name attributes. The other columns get their defaults, the same in all rows.
    """
    if not rows:
        return
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    defaults = {field.attname: field.get_default() for field in fields if field.attname not in rows[0]}
    names, table = ", ".join(f'"{field.column}"' for field in fields), model._meta.db_table
    conflict = " ON CONFLICT DO NOTHING" if skip_taken else ""
    sources = _as_json if connection.vendor == "postgresql" else _as_values
    with connection.cursor() as cursor:
        for source, values in sources(fields, rows, defaults):
            cursor.execute(f"INSERT INTO {table} ({names}) {source}{conflict}", values)


def note_growth(model: type[models.Model], rows: int) -> None:
    """After adding so many. Until PostgreSQL has looked, it takes them for a handful, and a query may need minutes."""
    if connection.vendor == "postgresql" and rows > ROWS_AT_ONCE and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {model._meta.db_table}")


def _as_json(fields: list[Any], rows: Sequence[Row], defaults: Row) -> Iterator[tuple[str, list[Any]]]:
    """As one parameter, since psycopg takes longer over each than PostgreSQL does over a row."""
    names, table = ", ".join(f'"{field.column}"' for field in fields), fields[0].model._meta.db_table
    given = [(field.column, field.attname) for field in fields if field.attname not in defaults]
    others = {field.column: defaults[field.attname] for field in fields if field.attname in defaults}
    for batch in in_batches(rows):
        records = [others | {column: row[name] for column, name in given} for row in batch]
        listed = json.dumps(records, default=_as_text)
        yield f"SELECT {names} FROM json_populate_recordset(NULL::{table}, %s)", [listed]


def _as_text(value: object) -> str:
    """Bytes and times, as PostgreSQL reads them."""
    return f"\\x{value.hex()}" if isinstance(value, bytes) else str(value)


def _as_values(fields: list[Any], rows: Sequence[Row], defaults: Row) -> Iterator[tuple[str, list[Any]]]:
    usual = [field.get_db_prep_save(defaults.get(field.attname), connection) for field in fields]
    given = [
        (place, field, isinstance(field, models.JSONField | models.DateTimeField))
        for place, field in enumerate(fields)
        if field.attname not in defaults
    ]
    marks = f"({', '.join(['%s'] * len(fields))})"
    for batch in in_batches(rows, connection.ops.bulk_batch_size(fields, rows)):
        values = []
        for row in batch:
            cells = usual.copy()
            for place, field, is_converted in given:
                value = row[field.attname]
                cells[place] = field.get_db_prep_save(value, connection) if is_converted else value
            values += cells
        yield f"VALUES {', '.join([marks] * len(batch))}", values
