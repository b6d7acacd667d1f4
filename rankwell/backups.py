"""Whole copies of the embedded database, which holds everything but the secret key.

No key goes with a copy: with one, two copies would show the ballots that were cast between them.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

# Made afresh by every migration, or not worth carrying over.
NOT_MOVED = ("contenttypes", "auth.permission", "sessions")


class BackupError(Exception):
    """The message is for the operator."""


def back_up(target: Path) -> None:
    """Safe while the server runs."""
    if connection.vendor != "sqlite":
        raise BackupError("This is for the embedded database. Back up PostgreSQL with pg_dump, and the secret key too.")
    if not _live().exists():
        raise BackupError(f"There is no database at {_live()}. Is RANKWELL_DATA set as it is for the server?")
    _refuse_live(target)
    _copy_whole(target)


def _copy_whole(target: Path) -> None:
    """An earlier file of that name stays until the new copy is whole."""
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder) / "backup"
        _copy(_live(), draft, synced=False)  # voters would wait for the disk too
        with closing(sqlite3.connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode=DELETE")
        with draft.open("rb") as written:
            os.fsync(written)
        draft.replace(target)


def restore(source: Path) -> Path | None:
    """Replaces the embedded database and returns where the old one was kept, or fills an empty PostgreSQL."""
    _check(source)
    if connection.vendor == "sqlite":
        return _replace_embedded(source)
    _move_to_server(source)
    return None


def _replace_embedded(source: Path) -> Path | None:
    _refuse_live(source)
    # Not in the data folder: beside the secret key, its sealed ballots would stay readable after their poll closes.
    kept = source.parent / f"before-restore-{datetime.now(UTC):%Y%m%dT%H%M%S%f}.sqlite3"
    existed = _live().exists()
    try:
        if existed:
            _copy_whole(kept)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        # Too damaged to read, which is when a restore is needed most.
        shutil.move(_live(), kept)
    _copy(source, _live())
    call_command("migrate", verbosity=0, skip_checks=True)
    return kept if existed else None


def _move_to_server(source: Path) -> None:
    call_command("migrate", verbosity=0, skip_checks=True)
    if apps.get_model("accounts.Organisation").objects.exists():
        raise BackupError("The database at DATABASE_URL is in use. A backup can only be moved into an empty one.")
    with tempfile.TemporaryDirectory(dir=settings.DATA_FOLDER) as folder:
        _copy(source, Path(folder) / "rankwell.sqlite3")
        rows = Path(folder) / "rows.jsonl"
        dump = ["dumpdata", "--all", "--format=jsonl", "--natural-foreign", f"--output={rows}", "--verbosity=0"]
        for step in (["migrate", "--verbosity=0"], dump + [f"--exclude={name}" for name in NOT_MOVED]):
            embedded = os.environ | {"DATABASE_URL": "", "RANKWELL_DATA": folder}
            # The migration of an earlier release's backup seals it, and must not make a key of its own for that.
            embedded["RANKWELL_SECRET_KEY"] = settings.SECRET_KEY
            if subprocess.run([sys.executable, "-P", "-m", "rankwell", "manage", *step], env=embedded).returncode:
                raise BackupError(f"{source} could not be read; the cause is above. Nothing was moved.")
        call_command("loaddata", rows, verbosity=0, skip_checks=True)


def _check(source: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as backup:
            applied = set(backup.execute("SELECT app, name FROM django_migrations"))
            (verdict,) = backup.execute("PRAGMA integrity_check").fetchone()
    except sqlite3.Error as error:
        raise BackupError(f"{source} is not a whole Rankwell backup: {error}. Nothing was changed.") from None
    if verdict != "ok" or ("tallying", "0001_initial") not in applied:
        raise BackupError(f"{source} is damaged, or is not a Rankwell backup. Nothing was changed.")
    if applied - MigrationLoader(None).disk_migrations.keys():
        raise BackupError(f"{source} comes from a newer Rankwell. Upgrade first. Nothing was changed.")


def _copy(source: Path, target: Path, *, synced: bool = True) -> None:
    """In one step, under SQLite's own locks: a copy in several steps would start again after every cast."""
    with closing(sqlite3.connect(source, timeout=60)) as old, closing(sqlite3.connect(target, timeout=60)) as new:
        if not synced:
            new.execute("PRAGMA synchronous=OFF")
        old.backup(new)


def _refuse_live(path: Path) -> None:
    if path.resolve() == _live().resolve():
        raise BackupError(f"{path} is the running database itself. Name another file.")


def _live() -> Path:
    return Path(connection.settings_dict["NAME"])
