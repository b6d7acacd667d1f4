"""A web process gives back the memory that a large request took. By itself, it would keep the most it ever had."""

import ctypes
import gc
import threading
import time
from typing import Any

from django.core.signals import request_finished, request_started

# Of processor time. A request that takes less cannot have filled much.
LARGE_SECONDS = 0.3
# Until the request's thread has let go of it, and of its answer.
DELAY_SECONDS = 0.5

_started = threading.local()


def give_back_after_large_requests() -> None:
    request_started.connect(_note_start)
    request_finished.connect(_note_end)


def give_back() -> None:
    gc.collect()  # a request and its answer refer to each other
    # The allocator of glibc keeps freed pages, for each thread apart. Others have no such function, and need none.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _note_start(**_: Any) -> None:
    _started.at = time.thread_time()


def _note_end(**_: Any) -> None:
    if time.thread_time() - getattr(_started, "at", 0) > LARGE_SECONDS:
        timer = threading.Timer(DELAY_SECONDS, give_back)
        timer.daemon = True
        timer.start()
