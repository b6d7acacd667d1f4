"""`rankwell web`: the web server alone."""

import click

from rankwell.processes.addresses import claim_address
from rankwell.processes.children import in_child
from rankwell.processes.preparation import announce, load, prepare
from rankwell.processes.supervisor import supervise
from rankwell.processes.web import web_roles

processes_option = click.option(
    "--processes", default=1, show_default=True, type=click.IntRange(1, 64), envvar="RANKWELL_PROCESSES"
)


@click.command("web")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@processes_option
def command(host: str, port: int, processes: int) -> None:
    """Migrate, then run the web server. Results need `worker` too."""
    address = claim_address(host, port)
    load()
    in_child(prepare)
    announce()
    supervise(web_roles(address, port, processes))
