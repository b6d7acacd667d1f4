"""How a web process's interpreter is shared while an organiser's request computes, and what it keeps afterwards."""

import asyncio
import ctypes
import gc
import sys
import time

# A cast lets go of the interpreter's lock dozens of times, and each time waits out the turn of a thread that computes.
SHORT_TURN = 0.0005
# In younger collections: more than any one request brings on, though requests that keep overlapping get there.
NEVER = 1_500
# Of the process's processor time. A request that takes less cannot have filled much memory.
LARGE_SECONDS = 0.3
# Until the request's thread has let go of it, and of its answer.
DELAY_SECONDS = 0.5


class LongWork:
    """Only the event loop calls it."""

    def __init__(self) -> None:
        self.running: set[asyncio.Future[None]] = set()
        self.owes_memory = False
        self.usual_turn, self.usual_thresholds = sys.getswitchinterval(), gc.get_threshold()

    def add(self, work: asyncio.Future[None]) -> None:
        began = time.process_time()

        def end(_work: object) -> None:
            self.running.discard(work)
            self.owes_memory |= time.process_time() - began > LARGE_SECONDS
            if not self.running:
                sys.setswitchinterval(self.usual_turn)
                gc.set_threshold(*self.usual_thresholds)
                if self.owes_memory:
                    asyncio.get_running_loop().call_later(DELAY_SECONDS, self._give_back_if_idle)

        self.running.add(work)
        sys.setswitchinterval(SHORT_TURN)
        # A full collection stops every thread for as long as it takes to visit all that the request has built.
        gc.set_threshold(*self.usual_thresholds[:2], NEVER)
        work.add_done_callback(end)

    def _give_back_if_idle(self) -> None:
        if self.owes_memory and not self.running:
            self.owes_memory = False
            give_memory_back()


def give_memory_back() -> None:
    gc.collect()  # a request and its answer refer to each other
    # The allocator of glibc keeps freed pages, for each thread apart. Others have no such function.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
