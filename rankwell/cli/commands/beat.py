"""`rankwell beat`: the clock for workers that share a Redis."""

import os

import click

from rankwell.cli import BadInput
from rankwell.processes.beat import run_beat
from rankwell.processes.supervisor import follow_supervisor
from rankwell.startup import start_django


@click.command("beat")
def command() -> None:
    """Run Celery beat, which has the workers look for pending work every second."""
    if not os.environ.get("REDIS_URL"):
        raise BadInput("beat needs REDIS_URL. Without Redis the workers keep their own time, and beat is not needed.")
    follow_supervisor()
    start_django()
    run_beat()
