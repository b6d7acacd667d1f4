import sys

from tests.fixtures.backends import wait_for
from tests.fixtures.servers import Server, prepared_server

# As on macOS, where nothing is forked.
WITHOUT_FORK = """
from rankwell.cli import main
from rankwell.processes import children

children.FORKS = False
if __name__ == "__main__":
    main()
"""


def test_where_nothing_is_forked_every_lane_stays_and_counts(tmp_path):
    (tmp_path / "program.py").write_text(WITHOUT_FORK)
    with Server(tmp_path, program=[sys.executable, tmp_path / "program.py"]) as server:
        poll = server.open_poll(["a", "b"])
        server.cast(poll, ["a"]).raise_for_status()
        assert server.current_results(poll)["ballots"] == 1
        assert server.children("serve").keys() >= {"web", "quick", "slow", "heavy", "mail"}
        assert server.stop() == [0]


def test_on_postgresql_without_redis_a_commit_brings_a_worker(request):
    with prepared_server(request, "postgres") as server:
        poll = server.open_poll(["a", "b"])
        server.current_results(poll)
        wait_for(lambda: list(server.children("serve")) == ["web"])
        server.cast(poll, ["a"]).raise_for_status()
        assert server.current_results(poll, 20)["ballots"] == 1
        assert "ERROR" not in server.log


def test_a_lane_runs_alone_beside_two_web_processes(request):
    server = prepared_server(request)
    lanes = {lane: ["worker", "--lane", lane] for lane in ("quick", "slow")}
    server.commands = {"web": ["web", "--port", str(server.port), "--processes", "2"], **lanes}
    with server:
        poll = server.open_poll(["a", "b"])
        server.cast(poll, ["a"]).raise_for_status()
        assert server.current_results(poll)["ballots"] == 1
        assert server.children("web").keys() == {"web", "web2"}
        assert server.stop() == [0, 0, 0]


def test_a_database_that_cannot_be_opened_is_explained(tmp_path):
    server = Server(tmp_path, DATABASE_URL=f"sqlite:///{tmp_path}/missing/database")
    refused = server.command("serve", "--port", server.port)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "Cannot open the database" in refused.stderr
    server.anonymous.close()
