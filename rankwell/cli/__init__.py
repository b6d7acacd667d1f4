"""The `rankwell` command."""

import gc
import os
import pkgutil
from functools import partial
from importlib import import_module

import click

from rankwell.cli import commands

# The matrices are small and the processes many, so more threads would only contend. numpy reads this on import.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# These keep nearly all that they make and then exit, so looking for cycles often is waste: half the time of `verify`.
OFFLINE = ("convert", "plan", "tally", "verify")
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


class BadInput(click.ClickException):
    """One message on standard error and exit status 2, without a usage text or a traceback."""

    exit_code = 2


class LazyGroup(click.Group):
    """Imports only the subcommand that runs, so that counting a file never starts Django."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        if cmd_name in OFFLINE:
            ctx.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
            gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        return import_module(f"{commands.__name__}.{cmd_name}").command


@click.group(cls=LazyGroup)
@click.version_option(package_name="rankwell")
def main() -> None:
    """Collect preferences, and say what a group wants, by how much, and how sure that is."""
