"""Celery beat, which starts a turn in every lane through Redis."""

from rankwell.celery import LANES, TURN, app

# Casts wake the workers themselves, so this only bounds the wait for other work and after a lost message.
TURN_SECONDS = 1.0


def run_beat() -> None:
    app.conf.beat_schedule = {
        lane: {"task": TURN, "args": [lane], "schedule": TURN_SECONDS, "options": {"queue": lane, "expires": 5}}
        for lane in LANES
    }
    # The in-memory scheduler: there is no state worth a file.
    app.Beat(scheduler="celery.beat:Scheduler", loglevel="WARNING", quiet=True).run()
