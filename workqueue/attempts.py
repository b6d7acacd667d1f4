"""The one loop for work that can fail: claim a row, keep its lease alive, try, and then try again or give up."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from datetime import timedelta
from enum import IntEnum
from typing import Any, ClassVar, Generic, TypeVar

from django.conf import settings

from wording import Message
from workqueue.leases import OUTAGES, Lease, Leased
from workqueue.timeouts import OutOfTimeError, time_limit

MAX_ATTEMPTS = 5

Row = TypeVar("Row", bound=Leased)
logger = logging.getLogger(__name__)


class Need(IntEnum):
    """How badly work is needed, most first."""

    FINAL = 0  # an official result or its record
    AWAITED = 1
    LIVE = 2  # the next ballot will outdate it, so it is paced


class PutAside(BaseException):
    """Stops an attempt at no cost to the row. It is no Exception, so that the work cannot catch it."""


class Attempt(ABC, Generic[Row]):
    """One try at a row's work. `row.attempts` counts the tries before it, and the sweep finds the row for the next."""

    # The message that says why the work failed. Its cases are crashed, out-of-time and error.
    failure: ClassVar[str] = "count-failed"
    # The waits between tries.
    delays: ClassVar[Sequence[timedelta]] = [timedelta(seconds=1)] * (MAX_ATTEMPTS - 1)
    is_timed: ClassVar[bool] = True
    # These four are for `take_turns`. Owners take turns, and work that proves long goes on in a fork.
    goes_apart: ClassVar[bool] = True
    owner: Hashable = ""
    need = Need.AWAITED
    last_seconds = 0.0

    def __init__(self, row: Row) -> None:
        self.row, self.lease = row, Lease(row)
        self.is_running = False
        self.started = 0.0  # on the clock of processor time

    @property
    def seconds(self) -> float:
        """The processor time that this try has taken."""
        return time.process_time() - self.started

    @abstractmethod
    def run(self) -> None:
        """Does the work, and stores its outcome with `lease.finish`."""

    @abstractmethod
    def give_up(self, reason: Message) -> None:
        """Stores the failure, and lets go of the lease."""

    def is_wanted(self) -> bool:
        """Asked at each renewal. Work also stops when its row is deleted."""
        return True

    def gives_way(self) -> bool:
        """Whether long live work must keep its pace just now."""
        return True

    def make(self, **unchanged: Any) -> bool:
        """Tries, unless another worker holds the row or it no longer has these values. Returns whether it tried."""
        self.started = time.process_time()
        if not self.lease.claim(attempts=self.row.attempts, **unchanged):
            return False
        with self.lease.kept_alive(self.is_wanted):
            if self.row.attempts > len(self.delays):
                self._stop(Message(self.failure, case="crashed"))
            else:
                self._try()
        return True

    def retry(self, reason: Message, /, **changes: Any) -> None:
        if self.row.attempts < len(self.delays):
            self.lease.retry_later(self.delays[self.row.attempts], **changes)
        else:
            self.give_up(reason)

    def _try(self) -> None:
        try:
            with time_limit(settings.COUNT_TIME_LIMIT) if self.is_timed else nullcontext():
                self._run()
        except PutAside:
            self.lease.hand_back()
        except OutOfTimeError:
            self._stop(Message(self.failure, case="out-of-time", seconds=settings.COUNT_TIME_LIMIT))
        except OUTAGES:
            raise
        except Exception as error:  # one row's fault must not hold up the others
            logger.exception("%s %s raised an error", self.row._meta.label, self.row.pk)
            self.retry(Message(self.failure, case="error", error=type(error).__name__))

    def _run(self) -> None:
        try:
            self.is_running = True
            self.run()
        finally:
            self.is_running = False

    def _stop(self, reason: Message) -> None:
        logger.error("%s %s failed: %s", self.row._meta.label, self.row.pk, reason.message)
        self.give_up(reason)
