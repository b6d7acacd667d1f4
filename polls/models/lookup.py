"""A poll with its box, by a query that is compiled once: every cast starts here, and compiling is slow."""

from functools import cache

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models.sql.compiler import SQLCompiler

from polls.models.poll import Poll
from tallying.models import Box

OWN = [field.attname for field in Poll._meta.concrete_fields]
BOXED = [field.attname for field in Box._meta.concrete_fields]


def poll_with_box(poll_id: str) -> Poll | None:
    compiler, sql = _compiled()
    with connection.cursor() as cursor:
        cursor.execute(sql, [poll_id])
        rows = cursor.fetchall()
    for row in compiler.results_iter([rows]):
        poll = Poll.from_db(DEFAULT_DB_ALIAS, OWN, row[: len(OWN)])
        poll.box = Box.from_db(DEFAULT_DB_ALIAS, BOXED, row[len(OWN) :])
        return poll
    return None


@cache
def _compiled() -> tuple[SQLCompiler, str]:
    columns = Poll.objects.filter(pk="any").order_by().values_list(*OWN, *(f"box__{name}" for name in BOXED))
    compiler = columns.query.get_compiler(DEFAULT_DB_ALIAS)
    return compiler, compiler.as_sql()[0]
