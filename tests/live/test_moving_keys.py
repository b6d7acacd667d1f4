"""An open secret poll and a second factor from the first release, through an upgrade, a backup and a new machine."""

import json
import lzma
import shutil
import sqlite3
from contextlib import closing

import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.test import override_settings

from tallying.box import envelopes
from tests.fixtures.servers import Server
from tests.support import ROOT

SECRET_KEY = "the-key-of-the-machine-on-which-the-first-release-ran-0123456789"
APP_SECRET, SEED, SESSION_KEY = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP", "5eed" * 20, "s3ss10n0" * 4
# Closes the poll, and says what the sealed things open to.
OPEN_ALL = f"""
import json
from allauth.mfa.utils import decrypt
from accounts.sessions import SessionStore
from polls.core.lifecycle import close_poll
from tallying.box.heaps import read_answers
close_poll(poll := Poll.objects.get(box__secret=True, box__state="open"), None)
secrets = [decrypt(row.data.get("secret") or row.data["seed"]) for row in Authenticator.objects.order_by("pk")]
print(json.dumps([[each.hex() for each in read_answers(poll.box_id)], secrets, SessionStore("{SESSION_KEY}").load()]))
"""


def machine(folder, **environment):
    (folder / "data").mkdir(parents=True)
    return Server(folder, **environment)


def opened_on(server):
    shell = server.command("manage", "shell", "--verbosity=0", "--command", OPEN_ALL)
    assert shell.returncode == 0, shell.stderr
    return json.loads(shell.stdout)


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """Its database with a log that was never emptied, and each secret poll's plain ballots by tracker."""
    folder, scratch = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("scratch")
    (scratch / "rankwell.sqlite3").write_bytes(
        lzma.decompress((ROOT / "tests/releases/1/database.sqlite3.xz").read_bytes())
    )
    with closing(sqlite3.connect(scratch / "rankwell.sqlite3", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        for kind, data in (("totp", {"secret": APP_SECRET}), ("recovery_codes", {"seed": SEED, "used_mask": 0})):
            columns = "mfa_authenticator (type, data, created_at, user_id)"
            database.execute(
                f"INSERT INTO {columns} SELECT ?, ?, '2026-01-01', min(id) FROM accounts_user", [kind, json.dumps(data)]
            )
        with override_settings(SECRET_KEY=SECRET_KEY):
            session = SessionStore().encode({"kept": True})
        database.execute("INSERT INTO django_session VALUES (?, ?, '2999-01-01')", [SESSION_KEY, session])
        database.executescript("UPDATE tallying_bundle SET prefix = '0'; UPDATE tallying_bundle SET prefix = ''")
        rows = database.execute("SELECT state, b.ballots FROM tallying_bundle b JOIN tallying_box x ON x.id = box_id")
        plain = {state: envelopes.read_bundle(envelopes.MARGIN + stored) for state, stored in rows}
        shutil.copytree(scratch, folder, dirs_exist_ok=True)
    return folder, scratch / "rankwell.sqlite3", plain


def test_an_upgrade_leaves_nothing_plain_and_a_backup_opens_on_a_new_machine(first_release, tmp_path):
    folder, _, plain = first_release
    ballots = sorted(answers.hex() for answers in plain["open"].values())
    entries = [
        each + len(answers).to_bytes(4, "little") + answers for poll in plain.values() for each, answers in poll.items()
    ]
    secrets = [APP_SECRET.encode(), SEED.encode(), SESSION_KEY.encode()]

    def found_in(folder):
        files = b"".join(path.read_bytes() for path in folder.iterdir())
        return sum(entry in files for entry in entries), sum(secret in files for secret in secrets)

    settings = {"DJANGO_SETTINGS_MODULE": "tests.live.secrecy_settings", "PYTHONPATH": str(ROOT), "JOURNAL": "wal"}
    old, backups = machine(tmp_path / "old", **settings), tmp_path / "backups"
    shutil.copytree(folder, old.folder / "data", dirs_exist_ok=True)
    (key_file := old.folder / "data/secret-key").write_text(SECRET_KEY)
    assert found_in(old.folder / "data") >= (len(entries) - 2, 3)
    # With another connection open, as a worker's is, SQLite does not remove the log by itself.
    with closing(sqlite3.connect(old.folder / "data/rankwell.sqlite3")) as other:
        other.execute("SELECT count(*) FROM tallying_box").fetchall()
        assert old.command("manage", "migrate", "--skip-checks").returncode == 0
        assert found_in(old.folder / "data") == (0, 0)

    backups.mkdir()
    backup = old.command("backup", backups / "backup")
    assert (backup.returncode, str(key_file) in backup.stderr, "A secret poll is open" in backup.stderr) == (0, 1, 1)
    assert [path.name for path in backups.iterdir()] == ["backup"]
    assert found_in(backups) == (0, 0)

    new = machine(tmp_path / "new")
    alone = new.command("restore", backups / "backup")
    assert (alone.returncode, "The ballots of “Dinner” (4)" in alone.stderr) == (1, True)
    again = new.command("backup", backups / "of the new machine")
    assert (again.returncode, "The ballots of" in again.stderr, "second factor of" in again.stderr) == (1, True, True)
    assert "The ballots of" in new.command("token", "operator@example.org").stderr

    assert new.command("rekey", key_file).returncode == 0
    assert opened_on(new) == [ballots, [APP_SECRET, SEED], {}]

    assert opened_on(old) == [ballots, [APP_SECRET, SEED], {"kept": True}]
    after = old.command("backup", backups / "after the close")
    assert (after.returncode, "A secret poll is open" in after.stderr) == (0, False)


def test_a_backup_of_the_first_release_is_sealed_under_the_key_of_its_new_postgresql(first_release, postgres, tmp_path):
    _, backup, plain = first_release
    new = machine(tmp_path, DATABASE_URL=postgres.new_database())
    moved = new.command("restore", backup)
    assert moved.returncode == 0, moved.stderr
    assert opened_on(new) == [sorted(answers.hex() for answers in plain["open"].values()), [APP_SECRET, SEED], {}]
