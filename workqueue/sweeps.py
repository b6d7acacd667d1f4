"""Background work. A sweep takes no arguments and finds its work in the database; a message only starts a turn."""

import logging
import math
import os
import select
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db import DatabaseError
from django.db.models import QuerySet

from workqueue.lanes import Lane

WAKE_INTERVAL = 0.1
# A later message does all that an earlier one would have, so a backlog is worth nothing.
MESSAGE_SECONDS = 5
REST_AFTER_FAULT = 1.0
REST_WITHOUT_BROKER = 5.0

logger = logging.getLogger(__name__)
_woken, _waking = os.pipe()
os.set_blocking(_waking, False)


@dataclass(eq=False)
class Sweep:
    run: Callable[[], None]
    when: Callable[[], bool]
    every: float
    due: float = -math.inf


sweeps: dict[str, list[Sweep]] = defaultdict(list)
alarms: list[tuple[QuerySet[Any], str]] = []


def sweep(
    lane: Lane, *, when: Callable[[], bool], every: float = 0
) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Runs a function in each turn of a lane's workers, but at least `every` seconds apart in each worker.

    `when` says whether it has work, which starts a turn. Another process may ask, so only the database can tell.
    """

    def register(run: Callable[[], None]) -> Callable[[], None]:
        sweeps[lane].append(Sweep(run, when, every))
        return run

    return register


def alarm(rows: QuerySet[Any], column: str) -> None:
    """Names moments at which a sweep may come to have work without any commit. Leases need no mention."""
    alarms.append((rows, column))


@shared_task
def take_turn(lane: str) -> None:
    """With a message for each sweep instead, one that always had long work would let the others' messages expire."""
    for each in sweeps[lane]:
        if time.monotonic() < each.due:
            continue
        each.due = time.monotonic() + each.every
        try:
            each.run()
        except Exception as error:
            logger.error("%s failed: %s", each.run.__name__, error, exc_info=not isinstance(error, DatabaseError))
            each.due = time.monotonic() + REST_AFTER_FAULT


def start_turn(lane: str) -> None:
    """Without Redis each turn sends the next, so a message that expired while the machine slept would be the last."""
    expiry: dict[str, Any] = {"expires": MESSAGE_SECONDS} if settings.REDIS_URL else {}
    take_turn.apply_async((lane,), queue=lane, retry=False, **expiry)


def wake_workers() -> None:
    """Never blocks and never fails: it only spares them the wait for the next look at the database."""
    if settings.REDIS_URL:
        _bell().set()
    else:
        with suppress(BlockingIOError):
            os.write(_waking, b"!")


def await_waking(seconds: float) -> bool:
    """Without Redis: whether this process, or one forked from it, has called `wake_workers` by then."""
    return bool(select.select([_woken], [], [], seconds)[0] and os.read(_woken, 1 << 16))


@cache
def _bell() -> threading.Event:
    bell = threading.Event()
    threading.Thread(target=_relay, args=[bell], daemon=True).start()
    return bell


# The thread stays behind in the parent.
os.register_at_fork(after_in_child=_bell.cache_clear)


def _relay(bell: threading.Event) -> None:
    while bell.wait():
        bell.clear()
        try:
            for lane in (Lane.QUICK.value, Lane.SLOW.value):
                start_turn(lane)
        except Exception as error:
            logger.warning("Could not wake the workers; ballots are safe and will be counted later: %s", error)
            time.sleep(REST_WITHOUT_BROKER)
        time.sleep(WAKE_INTERVAL)
