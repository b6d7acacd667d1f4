"""`rankwell recover`: a way into an account that needs neither mail nor another operator."""

import os
from importlib import import_module

import click

from accounts.refusals import Refusal
from rankwell.cli import BadInput
from rankwell.processes.preparation import prepare


@click.command("recover")
@click.argument("email")
@click.option("--remove-second-factor", is_flag=True, help="For somebody who has lost their app and recovery codes.")
def command(email: str, remove_second_factor: bool) -> None:
    """Print a link with which EMAIL chooses a password. It works once, for a day."""
    prepare()
    recovery = import_module("accounts.recovery")
    user = import_module("accounts.models").User.objects.filter(email__iexact=email.strip()).first()
    if user is None:
        raise BadInput(f"No account has the address “{email}”.")
    try:
        link = recovery.hand_out_password_link(user, None)
    except Refusal as refusal:
        raise BadInput(refusal.detail) from None
    if remove_second_factor:
        removed = recovery.remove_second_factor(user, None)
        click.echo("The second factor is removed." if removed else "This account has no second factor.", err=True)
    if not os.environ.get("RANKWELL_URL"):
        click.echo("RANKWELL_URL is not set: if the server has another address, put that into the link.", err=True)
    click.echo(link)
