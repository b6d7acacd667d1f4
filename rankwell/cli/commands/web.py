"""`rankwell web`: the web server alone."""

import multiprocessing

import click

from rankwell.processes.addresses import claim_address
from rankwell.processes.preparation import announce, prepare
from rankwell.processes.supervisor import follow_supervisor
from rankwell.processes.web import run_web


@click.command("web")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--processes", default=1, show_default=True, type=click.IntRange(1, 64), envvar="RANKWELL_PROCESSES")
@click.option("--prepared", is_flag=True, hidden=True, help="`serve` has checked the port and migrated.")
def command(host: str, port: int, processes: int, prepared: bool) -> None:
    """Migrate, then run the web server. Results need `worker` too."""
    follow_supervisor()
    if not prepared:
        host = claim_address(host, port)
        prepare()
        announce()
    # A forked child would share this process's database connections.
    multiprocessing.set_start_method("spawn")
    run_web(host, port, processes)
