"""One Celery worker for one lane."""

import os
import signal
import threading
import time
from collections.abc import Sequence
from typing import Any

from celery import Task, signals

from rankwell.celery import BROKER_URL, app, sweeps


def run_worker(lane: str) -> None:
    """A solo pool counts in the main thread, where a time limit can interrupt it."""
    if BROKER_URL == "memory://":
        _feed_from_within([task for task in sweeps() if getattr(task, "queue", None) == lane])
    signals.worker_ready.connect(_stop_at_once)
    options = ["--pool=solo", f"--queues={lane}", f"--hostname={lane}-{os.getpid()}@%h", "--loglevel=WARNING"]
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", *options, *quiet])


def _feed_from_within(tasks: Sequence[Task]) -> None:
    """Without Redis no other process can reach this worker's queue, so threads here start its sweeps."""
    finished = {task.name: threading.Event() for task in tasks}

    def feed(task: Any) -> None:
        while True:
            finished[task.name].clear()
            task.apply_async()
            finished[task.name].wait()
            time.sleep(task.every)

    def start(**_: Any) -> None:
        for task in tasks:
            threading.Thread(target=feed, args=[task], daemon=True).start()

    signals.task_postrun.connect(lambda task, **_: finished[task.name].set(), weak=False)
    signals.worker_ready.connect(start, weak=False)


def _stop_at_once(**_: Any) -> None:
    """Celery would finish a long count first. There is no need: its lease runs out, and it is done again."""
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
