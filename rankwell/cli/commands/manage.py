"""`rankwell manage`: what manage.py is in a checkout."""

import click
from django.core.management import execute_from_command_line

from rankwell.startup import start_django


@click.command("manage", context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run one of Django's own commands, such as `check --deploy` or `changepassword EMAIL`."""
    start_django()
    execute_from_command_line(["rankwell manage", *arguments])
