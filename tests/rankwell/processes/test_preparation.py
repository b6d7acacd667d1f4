import os
import sqlite3
import subprocess
import sys
from contextlib import closing

HEAVY_AND_SELDOM_NEEDED = {"av", "pypdfium2", "redis", "scipy.optimize", "scipy.stats"}


def run_python(folder, *arguments):
    inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    environment = inherited | {"RANKWELL_DATA": str(folder)}
    return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)


def described(folder):
    """All that the database holds, apart from the order of columns, and the numbers and times of rows."""
    with closing(sqlite3.connect(folder / "rankwell.sqlite3")) as database:

        def rows(query):
            return sorted(database.execute(query).fetchall(), key=str)

        description = {"indexes, triggers and views": rows("SELECT sql FROM sqlite_master WHERE type != 'table'")}
        for name, statement in rows(
            "SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%' AND type = 'table'"
        ):
            clauses = statement.partition("(")[2].removesuffix(")").split(", ")
            description[name] = sorted(clauses), rows(f"SELECT count(*) FROM {name}")
        return description | {"migrations": rows("SELECT app, name FROM django_migrations")}


def test_a_new_database_is_what_the_migrations_would_make_it(tmp_path):
    run_python(tmp_path / "new", "-c", "from rankwell.processes.preparation import prepare; prepare()")
    run_python(tmp_path / "migrated", "-m", "rankwell", "manage", "migrate", "--skip-checks")
    assert described(tmp_path / "new") == described(tmp_path / "migrated")


def test_a_server_starts_without_the_libraries_that_it_seldom_needs(tmp_path):
    starting = (
        "import sys, rankwell.asgi, rankwell.processes.worker as worker; worker.new_lookout(); print(*sys.modules)"
    )
    loaded = set(run_python(tmp_path, "-c", starting).split())
    assert "polls.tasks" in loaded
    assert loaded & HEAVY_AND_SELDOM_NEEDED == set()
