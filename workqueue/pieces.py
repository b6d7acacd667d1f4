"""Much writing as many short transactions. On SQLite all voters wait for a transaction, and for a long read too."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, models, transaction
from django.db.models import QuerySet

from workqueue.apart import between_transactions

ROWS_AT_ONCE = 500
ROWS_IN_A_READ = 5_000
PIECE_SECONDS = 0.06
# A writer that finds SQLite locked sleeps and tries again: each time for about as long as it has waited, up to this.
LONGEST_SLEEP = 0.1
LEAST_PAUSE = 0.01
# A row with bytes may hold a megabyte, so deleting those starts with few, and takes more while that is quick.
FEWEST_DELETED = 8

Item = TypeVar("Item")
_next_turn = ContextVar("next_turn", default=0.0)


def in_batches(items: Iterable[Item], size: int = ROWS_AT_ONCE) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def write_in_pieces(
    writes: Iterable[object], lock: Callable[[], None] = lambda: None, wanted: Callable[[], bool] = lambda: True
) -> bool:
    """Runs through `writes`, which makes one small write for each item. Returns whether it came to their end.

    Each transaction starts with `lock`, which may raise, and goes on only if the rest is still `wanted`.
    """
    rest, more = iter(writes), True
    while more:
        with giving_way():
            lock()
            if not wanted():
                return False
            began = time.monotonic()
            more = any(time.monotonic() - began > PIECE_SECONDS for _written in rest)
    return True


@contextmanager
def giving_way() -> Iterator[None]:
    """One of many transactions. It starts only once those who waited for this thread's last one have had their turn.

    SQLite has no queue, so that pause must outlast their sleep.
    """
    between_transactions()
    must_pause = connection.vendor == "sqlite" and not connection.in_atomic_block
    if must_pause:
        time.sleep(max(_next_turn.get() - time.monotonic(), 0))
    with transaction.atomic():
        began = time.monotonic()
        yield
    if must_pause:
        ended = time.monotonic()
        _next_turn.set(ended + LEAST_PAUSE + min(ended - began, LONGEST_SLEEP))


def windows(rows: QuerySet[Any], key: str, size: int = ROWS_AT_ONCE) -> Iterator[QuerySet[Any]]:
    """The rows as ranges of a unique column, in whose order an index must hold them. They may change meanwhile."""
    rest = rows = rows.order_by(key)
    while last := list(rest.values_list(key, flat=True)[size - 1 : size]):
        yield rest.filter(**{f"{key}__lte": last[0]})
        rest = rows.filter(**{f"{key}__gt": last[0]})
    yield rest


def read_in_pieces(rows: QuerySet[Any], key: str, *columns: str) -> Iterator[tuple[Any, ...]]:
    """In the order of `key`, as for `windows`."""
    for some in windows(rows, key, ROWS_IN_A_READ):
        yield from list(some.values_list(*columns))


def deleting(rows: QuerySet[Any]) -> Iterator[None]:
    """For `write_in_pieces`: deletes the rows, each after all that depends on it."""
    return _deleting(rows, {})


def _deleting(rows: QuerySet[Any], sizes: dict[type[models.Model], int]) -> Iterator[None]:
    model, dependants = rows.model, _cascades(rows.model)
    has_bytes = any(isinstance(field, models.BinaryField) for field in model._meta.concrete_fields)
    while True:
        size = sizes.get(model, FEWEST_DELETED) if has_bytes else ROWS_AT_ONCE
        chosen: Any = rows.order_by().values_list("pk", flat=True)[:size]
        if dependants and not (chosen := list(chosen)):
            return
        for link in dependants:
            yield from _deleting(link.model._base_manager.filter(**{f"{link.attname}__in": chosen}), sizes)
        began = time.monotonic()
        _in_all, deleted = model._base_manager.filter(pk__in=chosen).only("pk").delete()
        is_quick = time.monotonic() - began < PIECE_SECONDS / 2
        yield
        if deleted.get(model._meta.label, 0) < size:
            return
        sizes[model] = min(size * 2, ROWS_AT_ONCE) if is_quick else max(size // 2, FEWEST_DELETED)


def _cascades(model: type[models.Model]) -> list[Any]:
    relations = (each for each in model._meta.get_fields(include_hidden=True) if isinstance(each, models.ManyToOneRel))
    return [relation.field for relation in relations if relation.on_delete is models.CASCADE]
