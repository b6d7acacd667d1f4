"""What a command does before it touches the database."""

import fcntl
import sys
from importlib import import_module

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from rankwell.checks import unsafe_settings
from rankwell.cli import BadInput
from rankwell.startup import start_django

MIGRATION_LOCK = 0x72616E6B


def prepare() -> None:
    """Starts Django and brings the database up to date."""
    try:
        start_django()
        _refuse_unsafe_settings()
        _migrate()
    except (OperationalError, ImproperlyConfigured, OSError) as error:
        raise BadInput(f"Cannot open the database or the data folder: {error}") from None


def announce() -> None:
    print(f"Rankwell is running at {settings.RANKWELL_URL}/", flush=True)
    # Models can be imported only after Django has started.
    if link := import_module("accounts.first_account").setup_link():
        print(f"Set up the first account with this one-time link: {link}", flush=True)
    connection.close()


def _refuse_unsafe_settings() -> None:
    for fault in unsafe_settings():
        raise BadInput(f"{fault.msg} {fault.hint}")


def _migrate() -> None:
    """Under a lock, as several processes may start at once."""
    with (settings.DATA_FOLDER / "migration.lock").open("w") as lock, connection.cursor() as cursor:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if on_server := connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            print("Preparing the database.", file=sys.stderr)
            call_command("migrate", verbosity=0, skip_checks=True)
        if on_server:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
