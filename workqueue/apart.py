"""Long work goes on apart from its worker, in a fork that is made when the work turns out to be long.

So nothing has to be predicted, short work costs no fork, and what was computed before the fork is not lost.
"""

import ctypes
import inspect
import logging
import mmap
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, connections
from django.db.backends.utils import CursorWrapper

from workqueue.attempts import Attempt, Need, PutAside
from workqueue.leases import kept_leases
from workqueue.timeouts import lift_time_limit, limit_processor_time

# Both in seconds of processor time.
SHORT_WORK, TICK = 0.25, 0.1
# A fork comes after its worker. One that has proved very long also comes after the newer forks, the more so the less
# it is needed.
NICENESS, VERY_LONG_WORK = 5, 2.0
FURTHER_NICENESS = {Need.FINAL: 4, Need.AWAITED: 8, Need.LIVE: 12}
# A pace that has gone unused is saved up for so many seconds.
SAVED_SECONDS = 3.0
# Work inside these may hold a lock, or leave something half done that the worker needs.
UNINTERRUPTED = ("django.db", "importlib", "logging", "threading")
MET_OUTAGE = os.EX_TEMPFAIL  # a fork's exit status

logger = logging.getLogger(__name__)
_has_missed_tick = False


class _WentApart(BaseException):
    """Unwinds the worker's own copy of the work, and leaves the lease to the fork."""


def _shared_number() -> ctypes.c_double:
    return ctypes.c_double.from_buffer(mmap.mmap(-1, ctypes.sizeof(ctypes.c_double)))


def _disconnect() -> None:
    connections.close_all()
    if close_pool := getattr(connection, "close_pool", None):
        close_pool()


def between_transactions() -> None:
    """Work that is nearly always in a transaction is seldom met outside one by a tick. It makes up for that here."""
    if _has_missed_tick and threading.current_thread() is threading.main_thread():
        signal.raise_signal(signal.SIGPROF)


def _note_missed_tick(is_missed: bool) -> None:
    global _has_missed_tick
    _has_missed_tick = is_missed


class Pace:
    """Holds work to a share of one core. A worker's forks all see the same one."""

    def __init__(self, share: float) -> None:
        self.share = share
        self._paid_at = _shared_number()

    @property
    def is_ahead(self) -> bool:
        return self._paid_at.value > time.monotonic()

    def charge(self, seconds: float, *, in_full: bool = True) -> float:
        """Returns the time at which this work is paid for. Unless `in_full`, the share is a whole core."""
        start = max(self._paid_at.value, time.monotonic() - SAVED_SECONDS)
        self._paid_at.value = paid_at = start + (seconds / self.share if in_full else seconds)
        return paid_at


class Watch:
    """Makes an attempt, and looks at it after each tick of processor time."""

    def __init__(self, attempt: Attempt[Any], find_place: Callable[[], bool] | None, pace: Pace) -> None:
        """Without `find_place` the work stays in the worker, however long it is."""
        self.attempt, self._find_place, self._pace = attempt, find_place, pace
        self.fork: int | None = None  # as `os.fork` gives it: in the fork itself it is 0
        self.is_over = self.was_put_aside = False
        self._worker, self._spent = os.getpid(), _shared_number()
        self._outermost: FrameType | None = None

    @property
    def spent(self) -> float:
        """Seconds of processor time, the fork's included."""
        return self._spent.value

    def make(self) -> None:
        """Returns when the attempt is over, or has gone apart."""
        self._outermost = inspect.currentframe()
        signal.signal(signal.SIGPROF, self._tick)
        signal.signal(signal.SIGUSR1, self._give_up_place)
        signal.setitimer(signal.ITIMER_PROF, SHORT_WORK, TICK)
        try:
            with suppress(_WentApart):
                self.attempt.make()
        except BaseException:
            if self.fork == 0:
                logger.exception("Long work was broken off")
            raise
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            _note_missed_tick(False)
            if self.fork == 0:
                try:
                    _disconnect()
                finally:
                    os._exit(MET_OUTAGE if self.attempt.lease.is_excused else 0)
            self._outermost = None
        if not self.fork:
            self._lap()

    def put_aside(self) -> None:
        """Asks the fork to stop, at no cost to the row's attempts."""
        self.was_put_aside = True
        if self.fork and not self.is_over:
            with suppress(ProcessLookupError):
                os.kill(self.fork, signal.SIGUSR1)

    def _give_up_place(self, *_: object) -> None:
        self.was_put_aside = True

    def _tick(self, _: int, frame: FrameType | None) -> None:
        if not self.attempt.is_running:
            return
        _note_missed_tick(is_missed := not self._can_interrupt(frame))
        if is_missed:
            return
        if self.fork:
            raise _WentApart  # again, since Python drops what a destructor raises
        if self.fork is None and self._find_place and not self.was_put_aside:
            if self._find_place():
                self._go_apart()
            else:
                self.was_put_aside = True
        if self.fork == 0:
            seconds = self._lap()
            if self.spent - seconds < VERY_LONG_WORK <= self.spent:
                os.nice(FURTHER_NICENESS[self.attempt.need])
            self._keep_pace(seconds)
        if self._must_stop():
            raise PutAside

    def _can_interrupt(self, frame: FrameType | None) -> bool:
        """Never while it uses the database: on SQLite even a paused read would hold up every voter."""
        while frame and frame is not self._outermost:
            has_cursor = any(issubclass(type(value), CursorWrapper) for value in frame.f_locals.values())
            is_tick = frame.f_code is Watch._tick.__code__
            if has_cursor or is_tick or frame.f_globals.get("__name__", "").startswith(UNINTERRUPTED):
                return False
            frame = frame.f_back
        return not connection.in_atomic_block

    def _go_apart(self) -> None:
        # Neither a thread nor a connection survives a fork.
        for lease in kept_leases.get():
            lease.stop_renewing(wait=True)
        lift_time_limit()
        _disconnect()
        so_far = self.attempt.seconds
        try:
            self.fork = os.fork()
        except OSError as error:  # the machine's fault, which must not cost the work an attempt
            logger.warning("Long work stays in its worker, which could not fork: %s", error.strerror)
            self._find_place = None
        if self.fork:
            threading.Thread(target=self._await_fork, args=[self.fork]).start()
            raise _WentApart
        if self.fork == 0:
            self.attempt.started = time.process_time() - so_far  # a fork's clock starts at zero
            os.nice(NICENESS)
            if self.attempt.is_timed:
                limit_processor_time(settings.COUNT_TIME_LIMIT)
        for lease in kept_leases.get():
            lease.start_renewing()
        signal.setitimer(signal.ITIMER_PROF, TICK, TICK)

    def _await_fork(self, fork: int) -> None:
        """Not a daemon, so that an idle worker stays until its forks have ended."""
        if os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]) == MET_OUTAGE:
            self.attempt.lease.excuse()
        self.is_over = True

    def _keep_pace(self, seconds: float) -> None:
        if self.attempt.need != Need.LIVE:
            return
        gives_way = True
        with suppress(DatabaseError):
            gives_way = self.attempt.gives_way()
        paid_at = self._pace.charge(seconds, in_full=gives_way)
        while (left := paid_at - time.monotonic()) > 0 and not self._must_stop():
            time.sleep(min(left, TICK))

    def _must_stop(self) -> bool:
        is_orphan = self.fork == 0 and os.getppid() != self._worker
        return self.was_put_aside or self.attempt.lease.is_lost or is_orphan

    def _lap(self) -> float:
        before, self._spent.value = self.spent, self.attempt.seconds
        return self.spent - before
