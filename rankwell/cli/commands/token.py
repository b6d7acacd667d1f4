"""`rankwell token`: an API token from the command line."""

from importlib import import_module

import click
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from rankwell.cli import BadInput
from rankwell.processes.preparation import prepare


@click.command("token")
@click.argument("email")
def command(email: str) -> None:
    """Print a new API token for EMAIL, creating the user and their organisation if they are new."""
    prepare()
    try:
        validate_email(email)
    except ValidationError:
        raise BadInput(f"“{email}” is not an e-mail address.") from None
    user = import_module("accounts.organisations").ensure_user(email)
    click.echo(import_module("accounts.tokens").issue_token(user, "Command line"))
    if not user.has_usable_password():
        click.echo(f"To sign in to the pages too, get a password link: rankwell recover {user.email}", err=True)
