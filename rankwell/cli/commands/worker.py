"""`rankwell worker`: the processes that count, import and send mail."""

import click

from rankwell.celery import LANES
from rankwell.processes.preparation import load
from rankwell.processes.worker import run_worker, supervise_workers


@click.command("worker")
@click.option("--lane", type=click.Choice(list(LANES)), help="Run this lane alone, and do not restart it.")
def command(lane: str | None) -> None:
    """Run a Celery worker for each lane. Start as many of these as you like."""
    load(only="rankwell.E007")  # the other settings are the web server's
    if lane is None:
        supervise_workers({})
    else:
        run_worker(lane)
