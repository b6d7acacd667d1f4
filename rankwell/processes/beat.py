"""Celery beat, which starts every sweep through Redis."""

from rankwell.celery import app, sweeps

# Casts wake the workers themselves, so this only bounds the wait for other work and after a lost message.
SWEEP_SECONDS = 1.0


def run_beat() -> None:
    app.conf.beat_schedule = {
        task.name: {"task": task.name, "schedule": seconds, "options": {"expires": 5 * seconds}}
        for task in sweeps()
        for seconds in [max(SWEEP_SECONDS, task.every)]  # type: ignore[attr-defined]
    }
    # The in-memory scheduler: there is no state worth a file.
    app.Beat(scheduler="celery.beat:Scheduler", loglevel="WARNING", quiet=True).run()
