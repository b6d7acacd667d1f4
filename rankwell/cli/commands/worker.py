"""`rankwell worker`: the processes that count, import and send mail."""

import click

from rankwell.celery import LANES
from rankwell.processes.supervisor import follow_supervisor, supervise
from rankwell.processes.worker import run_worker
from rankwell.startup import start_django


def worker_commands() -> dict[str, list[str]]:
    return {f"{lane} worker": ["worker", "--lane", lane] for lane in LANES}


@click.command("worker")
@click.option("--lane", type=click.Choice(list(LANES)), help="Run this lane alone, and do not restart it.")
def command(lane: str | None) -> None:
    """Run a Celery worker for each lane. Start as many of these as you like."""
    follow_supervisor()
    if lane is None:
        supervise(worker_commands())
    else:
        start_django()
        run_worker(lane)
