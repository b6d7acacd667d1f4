"""`rankwell backup`."""

import sqlite3
from pathlib import Path

import click

from rankwell.backups import BackupError, back_up
from rankwell.cli import BadInput
from rankwell.startup import start_django


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Copy the embedded database to FILE. This is safe while the server runs."""
    start_django()
    try:
        back_up(file)
    except (BackupError, OSError, sqlite3.Error) as error:
        raise BadInput(f"No backup was written to {file}: {error}") from None
    click.echo(f"Backed up to {file}.", err=True)
