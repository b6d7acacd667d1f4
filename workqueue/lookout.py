"""Says which lanes have work. While nothing happens, that costs one small question to the database.

Work appears only through a commit or through the clock. So a sweep that had none is asked again only after a commit,
from whatever process, or at an alarm: the end of any lease, and the moments that `sweeps.alarm` names.
"""

import logging
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from django.apps import apps
from django.db import Error, connection
from django.db.models import Min
from django.utils import timezone

from workqueue.leases import TERM, Leased
from workqueue.sweeps import REST_AFTER_FAULT, Sweep, alarms, sweeps

# For work that the clock brings without an alarm, such as deleting what has expired.
LONGEST_SILENCE = timedelta(seconds=30)
# A sweep with work is asked again after this share of its `every`, as its worker may not have run it yet.
INSISTING = 0.1

logger = logging.getLogger(__name__)


class Lookout:
    def __init__(self, pauses: Mapping[str, float]) -> None:
        """`pauses` has the least seconds between two questions to a lane's sweep."""
        self.pauses = pauses
        self._commit: object = None
        self._ask_at: dict[Sweep, float] = {}
        self._resting_until = 0.0
        self._start_over()

    def lanes_with_work(self, lanes: Collection[str]) -> Iterator[str]:
        """Each as soon as it is found. In doubt, a lane has work. Its turn then meets the fault, and logs it."""
        if time.monotonic() < self._resting_until:
            return
        left = list(lanes)
        try:
            self._notice_changes()
            for lane in lanes:
                if any(self._has_work(lane, each) for each in sweeps[lane]):
                    left.remove(lane)
                    yield lane
        except Exception as error:
            if not isinstance(error, Error):
                logger.exception("Could not look for work")
            with suppress(Error):
                connection.close()
            self._resting_until = time.monotonic() + REST_AFTER_FAULT
            yield from left

    def _start_over(self) -> None:
        self._since = timezone.now()
        self._alarm: datetime | None = None
        self._without_work: set[Sweep] = set()

    def _notice_changes(self) -> None:
        if (commit := last_commit()) != self._commit:
            self._commit = commit
            self._start_over()
        elif self._alarm is None:
            self._alarm = next_alarm(self._since)
        if self._alarm is not None and self._alarm <= timezone.now():
            self._start_over()

    def _has_work(self, lane: str, sweep: Sweep) -> bool:
        now = time.monotonic()
        if sweep in self._without_work or now < self._ask_at.get(sweep, now):
            return False
        has_work = sweep.when()
        self._ask_at[sweep] = now + max(self.pauses[lane], sweep.every * (INSISTING if has_work else 1))
        if not has_work:
            self._without_work.add(sweep)
        return has_work


def last_commit() -> object:
    """Differs from its earlier value if anything has been committed since. It may differ for other reasons too."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_current_snapshot()::text")
            return cursor.fetchone()
        # The version belongs to one connection, and leaves out that connection's own writes.
        cursor.execute("PRAGMA data_version")
        return connection.connection, connection.connection.total_changes, cursor.fetchone()


def lease_ends_soon() -> bool:
    """Or another alarm comes. In doubt, one does."""
    now = timezone.now()
    with suppress(Error):
        return next_alarm(now) <= now + TERM
    return True


def next_alarm(since: datetime) -> datetime:
    leased = [model for model in apps.get_models() if issubclass(model, Leased)]
    leases = [(model._default_manager.all(), "leased_until") for model in leased]
    moments = [
        rows.filter(**{f"{column}__gte": since}).aggregate(first=Min(column))["first"]
        for rows, column in [*leases, *alarms]
    ]
    return min([since + LONGEST_SILENCE, *filter(None, moments)])
