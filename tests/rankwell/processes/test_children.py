import sys

from tests.fixtures.servers import Server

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


def test_a_database_that_cannot_be_opened_is_explained(tmp_path):
    server = Server(tmp_path, DATABASE_URL=f"sqlite:///{tmp_path}/missing/database")
    refused = server.command("serve", "--port", server.port)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "Cannot open the database" in refused.stderr
    server.anonymous.close()
