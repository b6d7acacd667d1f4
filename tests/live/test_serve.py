"""`rankwell serve` as an operator meets it: installed from a wheel or from git, started, backed up and stopped."""

import json
import os
import shutil
import signal
import site
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.fixtures.backends import listening, wait_for
from tests.fixtures.media import sound
from tests.fixtures.servers import Server, environment_for
from tests.support import DINNER, ROOT


def install(folder, source):
    """Rankwell alone in a new environment, which borrows its dependencies from this one but not the checkout."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    subprocess.run([folder / "bin/python", "-m", "pip", "install", *options, source], check=True, cwd=folder)
    return folder / "bin/rankwell"


def keep_busy(server, poll):
    """Casts a ballot, as a lane has a process only while it has work. Returns the server's processes."""
    server.cast(poll, DINNER[0]).raise_for_status()
    return server.children("serve")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository, so that an ignored file cannot make the tests pass."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", f"--git-dir={folder}/.git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    for step in (["add", "--all"], ["commit", "--quiet", "--message", "Test"]):
        subprocess.run([*git, f"--work-tree={ROOT}", *step], check=True, cwd=ROOT)
    subprocess.run(["git", "checkout", "--quiet", "."], check=True, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def installed(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, repository]
    subprocess.run(build, check=True, capture_output=True)
    program = install(folder / "environment", next(folder.glob("*.whl")))
    with Server(folder, program=[program], arguments=["--demo"]) as server:
        yield server


def test_an_installed_wheel_serves_pages_with_their_static_files_and_catalogues(installed, settings):
    poll = installed.open_poll()
    installed.cast(poll, DINNER[0])
    assert installed.current_results(poll)["ballots"] == 1
    for page in (poll["vote_url"], poll["results_url"], f"{installed.url}/api/v1/docs/"):
        text = installed.anonymous.get(page).raise_for_status().text
        files = {part.partition('"')[0] for part in text.split('="/static/')[1:]}
        assert {installed.anonymous.get(f"{installed.url}/static/{name}").status_code for name in files} == {200}
    assert "Demonstration" in installed.log
    for language, _name in settings.LANGUAGES:
        ballot = installed.anonymous.get(poll["vote_url"], headers={"Accept-Language": language})
        assert (ballot.headers["Content-Language"], "Submit my vote" in ballot.text) == (language, language == "en")


def test_an_installation_from_git_counts_a_file_without_django(repository, tmp_path):
    program = install(tmp_path / "environment", f"git+file://{repository}")
    (tmp_path / "dinner.txt").write_text("\n".join(" > ".join(ranking) for ranking in DINNER))
    traced = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    tally = subprocess.run([program, "tally", "dinner.txt", "--json"], cwd=tmp_path, env=traced, capture_output=True)
    assert json.loads(tally.stdout)["questions"][0]["results"]["markov"]["winners"] == ["fried chicken"]
    assert b"numpy" in tally.stderr
    assert b"django" not in tally.stderr


def test_it_is_safe_as_it_starts(installed):
    data = installed.folder / "data"
    assert [path.name for path in (data, *data.iterdir()) if path.stat().st_mode & 0o077] == []
    assert "Traceback" not in installed.anonymous.get(f"{installed.url}/nothing/").text
    assert installed.anonymous.get(installed.url, headers={"Host": "other.example"}).status_code == 400
    assert 'type="password"' not in installed.anonymous.get(f"{installed.url}/accounts/signup/").text


def test_the_log_shows_the_address_and_the_setup_link(installed):
    assert installed.anonymous.get(installed.setup_link).status_code == 200
    assert f"running at {installed.url}" in installed.log


def test_a_port_in_use_gets_a_clear_message(installed):
    second = installed.command("serve", "--port", installed.port)
    assert second.returncode == 2
    assert "already in use" in second.stderr
    assert "--port" in second.stderr


def test_the_deployment_check_is_clean_behind_https(installed):
    behind_https = {"RANKWELL_URL": "https://vote.example.org", "RANKWELL_PROXIES": "127.0.0.1"}
    check = [*installed.program, "manage", "check", "--deploy", "--fail-level", "WARNING"]
    assert subprocess.run(check, env=installed.environment, capture_output=True).returncode == 1
    assert subprocess.run(check, env=installed.environment | behind_https).returncode == 0


def test_a_worker_that_dies_is_restarted(installed):
    poll = installed.open_poll()
    os.kill(wait_for(lambda: keep_busy(installed, poll).get("quick")), signal.SIGKILL)
    ballots = installed.api.get(f"polls/{poll['id']}/results/").json()["ballots"]
    installed.cast(poll, DINNER[0])
    assert installed.current_results(poll)["ballots"] > ballots
    assert "quick worker stopped" in installed.log


def test_a_web_server_that_dies_is_restarted(installed):
    first = installed.children("serve")["web"]
    os.kill(first, signal.SIGKILL)
    wait_for(lambda: installed.children("serve").get("web", first) != first and listening(installed.port))
    assert installed.cast(installed.open_poll(), DINNER[0]).status_code == 201


def test_workers_leave_without_work_and_come_back_on_time(installed):
    poll = installed.open_poll(closes_at=(datetime.now(UTC) + timedelta(seconds=15)).isoformat())
    installed.cast(poll, DINNER[0]).raise_for_status()
    wait_for(lambda: list(installed.children("serve")) == ["web"])
    # Sooner than the look that is taken in any case, half a minute after the last commit.
    assert wait_for(lambda: installed.current_results(poll)["final"], 20)


def test_a_backup_under_load_restores_whole_and_moves_to_postgresql(installed, request, tmp_path):
    poll, receipts, done = installed.open_poll(["a", "b"]), [], threading.Event()
    clip = installed.api.post("media/", files={"file": ("a.wav", sound())}).json()["urls"][0]
    heard = installed.anonymous.get(clip).raise_for_status().content

    def cast_until_done(_):
        while not done.is_set() and len(receipts) < 2_000:
            receipts.append(installed.cast(poll, ["a"]).raise_for_status().json()["receipt"])

    with ThreadPoolExecutor(2) as pool:
        casting = pool.map(cast_until_done, range(2))
        before = wait_for(lambda: len(receipts) > 20 and len(receipts))
        backup = installed.command("backup", tmp_path / "backup")
        done.set()
        list(casting)
    assert backup.returncode == 0, backup.stderr
    installed.cast(poll, ["b"])

    (tmp_path / "cut short").write_bytes((tmp_path / "backup").read_bytes()[:50_000])
    assert installed.command("restore", tmp_path / "cut short").returncode == 2
    assert installed.command("restore", tmp_path / "backup").returncode == 0
    assert [kept.parent for kept in tmp_path.rglob("before-restore-*")] == [tmp_path]
    restored = installed.current_results(poll)
    assert restored["questions"][0]["pairwise"] == [[0, restored["ballots"]], [0, 0]]
    assert before <= restored["ballots"] <= len(receipts)

    on_postgres = Server(tmp_path, **environment_for(request, "postgres"))
    moved = on_postgres.command("restore", tmp_path / "backup")
    assert moved.returncode == 0, moved.stderr
    assert on_postgres.command("restore", tmp_path / "backup").returncode == 2
    with on_postgres:
        assert on_postgres.anonymous.get(clip.replace(installed.url, on_postgres.url)).content == heard
        assert on_postgres.cast(poll, ["a"], receipt=receipts[0]).status_code == 200
        assert on_postgres.cast(poll, ["b"]).status_code == 201
        assert on_postgres.current_results(poll)["questions"][0]["pairwise"] == [[0, restored["ballots"]], [1, 0]]


def test_nothing_outlives_a_killed_server(installed):
    poll = installed.open_poll()
    children = wait_for(lambda: "quick" in (found := keep_busy(installed, poll)) and found)
    installed.stop(how=signal.SIGKILL)
    states = ["ps", "-o", "state=", "-p", ",".join(map(str, children.values()))]
    wait_for(lambda: set(subprocess.run(states, capture_output=True, text=True).stdout.split()) <= {"Z"})
    installed.start()
    assert installed.current_results(poll)["ballots"]


def test_ctrl_c_stops_everything(installed):
    poll = installed.open_poll()
    children = wait_for(lambda: "quick" in (found := keep_busy(installed, poll)) and found)
    assert "web" in children
    assert installed.stop(how=signal.SIGINT) == [0]
    for child in children.values():
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)
