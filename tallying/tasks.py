"""Celery tasks that recount, and the call that wakes them."""

import logging
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from celery import Task, shared_task
from django.conf import settings

from tallying.models import Lane
from tallying.recount import due_results, recount
from tallying.timeouts import time_limit

WAKE_INTERVAL = 0.1

logger = logging.getLogger(__name__)


def sweep(lane: Lane, *, every: float) -> Callable[[Callable[[], None]], Task]:
    """Declares a task that takes no arguments, finds its work in the database, and is started that often."""
    options: dict[str, Any] = {"queue": lane.value, "every": every}
    return shared_task(**options)


@sweep(Lane.QUICK, every=0.1)
def recount_quick() -> None:
    recount_lane(Lane.QUICK)


@sweep(Lane.SLOW, every=0.3)
def recount_slow() -> None:
    recount_lane(Lane.SLOW)


@sweep(Lane.HEAVY, every=0.5)
def recount_heavy() -> None:
    recount_lane(Lane.HEAVY)


def recount_lane(lane: str) -> None:
    """One turn for each stale result. What goes stale meanwhile waits for the next sweep, behind the others."""
    for result_id in due_results(lane):
        with time_limit(settings.COUNT_TIME_LIMIT):
            recount(result_id)


def wake_workers() -> None:
    """Never blocks and never fails: a thread talks to the broker, and the sweep makes up for a lost message."""
    if settings.REDIS_URL:
        _alarm().set()


@cache
def _alarm() -> threading.Event:
    alarm = threading.Event()
    threading.Thread(target=_relay, args=[alarm], daemon=True).start()
    return alarm


def _relay(alarm: threading.Event) -> None:
    while alarm.wait():
        alarm.clear()
        try:
            for task in (recount_quick, recount_slow):
                task.apply_async(retry=False)
        except Exception as error:
            logger.warning("Could not wake the workers; ballots are safe and will be counted later: %s", error)
            time.sleep(5)
        time.sleep(WAKE_INTERVAL)
