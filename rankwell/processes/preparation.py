"""What a command does before it touches the database."""

import fcntl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from rankwell.checks import unsafe_settings
from rankwell.cli import BadInput
from rankwell.startup import start_django

MIGRATION_LOCK = 0x72616E6B


def load(*, only: str = "") -> None:
    """Starts Django, unless its settings are unsafe. `only` names the one check that matters to this process."""
    with _explaining_faults():
        start_django()
    if faults := [fault for fault in unsafe_settings() if only in ("", fault.id)]:
        raise BadInput(f"{faults[0].msg} {faults[0].hint}")


def prepare(*, warn: bool = True) -> None:
    """Starts Django and brings the database up to date. A wrong key is said, but other polls need not stop for it."""
    load()
    with _explaining_faults():
        _migrate()
        # A process that was killed in the middle of a secret cast could not do this.
        import_module("tallying.box.journal").forget_earlier_versions()
        if warn and (fault := import_module("rankwell.keys").key_fault()):
            print(fault, file=sys.stderr, flush=True)


def require_right_key() -> None:
    """Ends a command that has done its work, with exit status 1, if the secret key leaves something sealed."""
    if fault := import_module("rankwell.keys").key_fault():
        raise click.ClickException(fault)


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def create_tables() -> None:
    """Makes an empty SQLite database what the migrations would make it, in a tenth of their time. A test compares them.

    On PostgreSQL the migrations also set what no model says.
    """
    executor = MigrationExecutor(connection)
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if not model._meta.proxy and model._meta.managed:
                editor.create_model(model)
        editor.create_model(executor.recorder.Migration)
        names = [*executor.loader.disk_migrations]
        executor.recorder.migration_qs.bulk_create(
            executor.recorder.Migration(app=app, name=name) for app, name in names
        )


def announce() -> None:
    print(f"Rankwell is running at {settings.RANKWELL_URL}/", flush=True)
    # Models can be imported only after Django has started.
    if link := import_module("accounts.first_account").setup_link():
        print(f"Set up the first account with this one-time link: {link}", flush=True)
        source = import_module("rankwell.keys").key_source()
        print(f"Keep a copy of the secret key in {source}: it seals secret ballots and second factors.", flush=True)
    connection.close()


@contextmanager
def _explaining_faults() -> Iterator[None]:
    try:
        yield
    except (OperationalError, ImproperlyConfigured, OSError) as error:
        raise BadInput(f"Cannot open the database or the data folder: {error}") from None


def _migrate() -> None:
    """Under a lock, as several processes may start at once."""
    with (settings.DATA_FOLDER / "migration.lock").open("w") as lock, connection.cursor() as cursor:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if on_server := connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        if not is_migrated():
            print("Preparing the database.", file=sys.stderr)
            if not (on_server or connection.introspection.table_names()):
                create_tables()
            call_command("migrate", verbosity=0, skip_checks=True)
        if on_server:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
