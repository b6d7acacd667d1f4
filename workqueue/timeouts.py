"""A time limit that works in a solo worker, where Celery's own do not."""

import faulthandler
import math
import resource
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

GRACE_SECONDS = 30
STANDARD_ERROR = 2


class OutOfTimeError(Exception):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises OutOfTimeError. Compiled code cannot be interrupted, so there the process exits."""
    if threading.current_thread() is not threading.main_thread():
        yield  # Signals reach only the main thread, as a worker's is. A request takes on only small work.
        return

    def interrupt(*_: object) -> None:
        raise OutOfTimeError(f"The count was stopped after {seconds:g} seconds.")

    before = signal.signal(signal.SIGALRM, interrupt)
    outer_timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    faulthandler.dump_traceback_later(seconds + GRACE_SECONDS, file=STANDARD_ERROR, exit=True)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *outer_timer)
        signal.signal(signal.SIGALRM, before)
        faulthandler.cancel_dump_traceback_later()


def lift_time_limit() -> None:
    """Before a fork, which would inherit the limit's lock without the thread that frees it."""
    faulthandler.cancel_dump_traceback_later()


def limit_processor_time(seconds: float) -> None:
    """The same limit for a fork. It rests and is run last, so the clock on the wall says nothing about its work."""
    signal.signal(signal.SIGVTALRM, signal.getsignal(signal.SIGALRM))
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    with suppress(ValueError):  # the operator's own limit is lower
        resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(seconds + GRACE_SECONDS),) * 2)
