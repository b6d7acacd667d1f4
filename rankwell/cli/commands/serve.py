"""`rankwell serve`: everything, from one command."""

from functools import partial
from importlib import import_module

import click
from django.conf import settings

from rankwell.cli.commands.web import processes_option
from rankwell.processes.addresses import claim_address, is_listening
from rankwell.processes.beat import run_beat
from rankwell.processes.children import in_child
from rankwell.processes.preparation import announce, load, prepare
from rankwell.processes.supervisor import Role
from rankwell.processes.web import web_roles
from rankwell.processes.worker import supervise_workers


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets phones on your network vote.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--demo", is_flag=True, help="Add a few polls with simulated ballots, once.")
@processes_option
def command(host: str, port: int, demo: bool, processes: int) -> None:
    """Migrate, then run the web server and the workers until Ctrl-C."""
    address = claim_address(host, port)
    load()
    examples = in_child(partial(_prepare, demo))
    others = web_roles(address, port, processes)
    if settings.REDIS_URL:
        others["beat"] = Role("scheduler", run_beat)
    announced = False

    def announce_once_listening() -> None:
        nonlocal announced
        if not announced and (announced := is_listening(address, port)):
            announce()
            for line in examples:
                click.echo(line)

    supervise_workers(others, announce_once_listening)


def _prepare(demo: bool) -> list[str]:
    """Returns a line about each demonstration poll."""
    prepare()
    polls = import_module("rankwell.demo").add_demo_polls() if demo else []
    return [f"Demonstration, “{poll.title}”: {poll.results_url}" for poll in polls]
