"""Long counts beside other people's polls, in real workers."""

import random
import subprocess

import pytest

from tests.fixtures.backends import wait_for
from tests.support import DINNER, DINNER_OPTIONS
from workqueue.turns import PLACES

OPTIONS = list("abcdefghijkl")
LONG_COUNT = """SELECT r.lease, r.attempts, r.revision = b.revision FROM tallying_result r
                JOIN tallying_box b ON b.id = r.box_id JOIN polls_poll p ON p.box_id = b.id
                WHERE r.name = 'thurstone' AND p.id = '{}'"""


@pytest.fixture
def long_survey(each_server):
    """Makes a survey with one ballot, which takes `thurstone` seconds for each question."""
    made, draw = [], random.Random(0)

    def make(questions=50):
        asked = [{"options": OPTIONS, "methods": ["markov", "thurstone"], "settings": {"variances": "free"}}]
        made.append(poll := each_server.open_poll(questions=asked * questions))
        answers = [{"ranking": draw.sample(OPTIONS, len(OPTIONS))} for _ in range(questions)]
        each_server.anonymous.post(f"polls/{poll['id']}/ballots/", json={"answers": answers}).raise_for_status()
        return poll

    yield make
    for poll in made:
        each_server.api.delete(f"polls/{poll['id']}/")


def forks(server):
    """The processes in which the slow lane's long work goes on."""
    children = server.children("worker" if "worker" in server.processes else "serve")
    listing = ["ps", "-o", "pid=", "--ppid", str(children.get("slow", 0))]
    return set(subprocess.run(listing, capture_output=True, text=True).stdout.split())


def long_count(server, poll):
    ((lease, attempts, is_current),) = server.query(LONG_COUNT.format(poll["id"]))
    return {"lease": lease, "attempts": attempts, "is_current": is_current}


def test_others_are_counted_and_recorded_while_long_counts_queue_and_deleting_stops_those(each_server, long_survey):
    server, surveys = each_server, [long_survey() for _ in range(PLACES + 1)]
    wait_for(lambda: len(forks(server)) >= PLACES)

    small = server.open_poll()
    election = server.open_poll(questions=[{"options": DINNER_OPTIONS, "seats": 2}])
    for poll in (small, election):
        for ranking in DINNER:
            server.cast(poll, ranking).raise_for_status()
    server.api.post(f"polls/{election['id']}/close/").raise_for_status()
    assert server.current_results(election)["final"]
    assert server.api.get(f"polls/{election['id']}/record/").status_code == 200
    assert server.current_results(small)["ballots"] == len(DINNER)

    counts = [long_count(server, poll) for poll in surveys]
    assert not any(each["is_current"] for each in counts)
    assert max(each["attempts"] for each in counts) == 1  # although some were put aside
    for poll in surveys:
        server.api.delete(f"polls/{poll['id']}/").raise_for_status()
    wait_for(lambda: not forks(server), seconds=30)


def test_the_close_stops_a_live_count_for_the_final_one(each_server, long_survey):
    poll = long_survey()
    live = wait_for(lambda: forks(each_server) and long_count(each_server, poll)["lease"])
    each_server.api.post(f"polls/{poll['id']}/close/").raise_for_status()
    wait_for(lambda: long_count(each_server, poll)["lease"] not in ("", live), seconds=30)
    assert long_count(each_server, poll)["attempts"] == 1


def test_a_count_that_went_on_in_a_fork_is_stored(each_server, long_survey):
    poll = long_survey(questions=1)
    wait_for(lambda: forks(each_server))
    result = each_server.current_results(poll)["questions"][0]["results"]["thurstone"]
    assert sum(result["p_best"].values()) == pytest.approx(1)
    assert "Long work was broken off" not in each_server.log
