"""One Celery worker for one lane."""

import os
import signal
import threading
import time
from typing import Any

from celery import signals

from rankwell.celery import BROKER_URL, IN_MEMORY, LANES, TURN, app


def run_worker(lane: str) -> None:
    """A solo pool counts in the main thread, where a time limit can interrupt it."""
    if BROKER_URL == IN_MEMORY:
        _feed_from_within(lane)
    signals.worker_ready.connect(_stop_at_once)
    options = ["--pool=solo", f"--queues={lane}", f"--hostname={lane}-{os.getpid()}@%h", "--loglevel=WARNING"]
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", *options, *quiet])


def _feed_from_within(lane: str) -> None:
    """Without Redis no other process can reach this worker's queue, so a thread here starts its turns."""
    finished = threading.Event()

    def feed() -> None:
        while True:
            finished.clear()
            app.send_task(TURN, [lane], queue=lane, ignore_result=True)
            finished.wait()
            time.sleep(LANES[lane])

    signals.task_postrun.connect(lambda **_: finished.set(), weak=False)
    signals.worker_ready.connect(lambda **_: threading.Thread(target=feed, daemon=True).start(), weak=False)


def _stop_at_once(**_: Any) -> None:
    """Celery would finish a long count first. There is no need: its lease runs out, and it is done again."""
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
