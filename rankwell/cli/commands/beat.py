"""`rankwell beat`: the clock for workers that share a Redis."""

import os

import click

from rankwell.cli import BadInput
from rankwell.processes.beat import run_beat
from rankwell.startup import start_django


@click.command("beat")
def command() -> None:
    """Run Celery beat, which watches the database and wakes the workers for pending work."""
    if not os.environ.get("REDIS_URL"):
        raise BadInput("beat needs REDIS_URL. Without Redis the workers keep their own time, and beat is not needed.")
    start_django()
    run_beat()
