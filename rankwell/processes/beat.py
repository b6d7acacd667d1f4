"""Celery beat, which starts a turn of each lane that has work."""

import logging
from typing import Any

from celery.beat import Scheduler

from rankwell.celery import LANES, app
from rankwell.processes.worker import new_lookout
from workqueue.sweeps import REST_WITHOUT_BROKER, start_turn

# Casts wake the workers themselves, so this only bounds the wait for other work and after a lost message.
TICK_SECONDS = 0.5

logger = logging.getLogger(__name__)


class WhenThereIsWork(Scheduler):
    def setup_schedule(self) -> None:
        self.lookout = new_lookout()

    def tick(self, *_: Any, **__: Any) -> float:
        """Returns the seconds until the next tick."""
        for lane in self.lookout.lanes_with_work(LANES):
            try:
                start_turn(lane)
            except Exception as error:
                logger.warning("Could not wake the workers: %s", error)
                return REST_WITHOUT_BROKER
        return TICK_SECONDS


def run_beat() -> None:
    app.Beat(scheduler=f"{__name__}:{WhenThereIsWork.__name__}", loglevel="WARNING", quiet=True).run()
