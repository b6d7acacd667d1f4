"""Who waits for whose count, and what counting costs the workers. Linux only.

python -m benchmarks.counting [turns] [ballot] [share] [postgres]
"""

import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.first_release import first_release
from benchmarks.footprint import leaders_of, seconds_used
from benchmarks.measure import Report
from benchmarks.services import services_for
from tests.fixtures.backends import wait_for
from tests.fixtures.servers import Server

A_FEW_SECONDS = 5
LONG_COUNTS = 6
ELECTORS = 100
BALLOTS_BEFORE, BALLOTS_TIMED = 20, 3
# Long enough for workers that leave when idle to have left.
REST_SECONDS = 6
VOTING_SECONDS, BALLOTS_A_SECOND = 12, 40
STALE = "SELECT count(*) FROM tallying_result r JOIN tallying_box b ON b.id = box_id WHERE r.revision < b.revision"
draw = random.Random(0)


def open_survey(api, questions, size, **fields):
    asked = {"options": [f"Option {number}" for number in range(size)], **fields}
    poll = api.post("polls/", json={"title": "Survey", "questions": [asked] * questions}).raise_for_status().json()
    api.post(f"polls/{poll['id']}/open/").raise_for_status()
    return {"url": f"polls/{poll['id']}/", "api": api, "options": asked["options"], "questions": questions}


def vote(server, poll):
    def ranking():
        liking = {key: draw.gauss(0.3 * number) for number, key in enumerate(poll["options"])}
        return [[key] for key in sorted(liking, key=liking.get)]

    answers = [{"ranking": ranking()} for _ in range(poll["questions"])]
    server.anonymous.post(f"{poll['url']}ballots/", json={"answers": answers}).raise_for_status()


def results(poll):
    return poll["api"].get(f"{poll['url']}results/").raise_for_status().json()


def seconds_until(condition):
    start = time.perf_counter()
    wait_for(condition)
    return time.perf_counter() - start


def await_counts(server):
    wait_for(lambda: server.query(STALE) == [(0,)])


def workers_seconds(server):
    """Of every process but the web server's, those that have ended included."""
    if "worker" in server.processes:
        return seconds_used(server.processes["worker"].pid, server.processes["beat"].pid)
    (leader,) = leaders_of(server)
    children = Path(f"/proc/{leader}/task/{leader}/children").read_text().split()
    names = {
        int(pid): Path(f"/proc/{pid}/comm").read_text() + Path(f"/proc/{pid}/cmdline").read_text() for pid in children
    }
    return seconds_used(leader) - seconds_used(*(pid for pid, name in names.items() if "web" in name))


def measure_turns(report, server):
    other = server.client(server.new_token("other@example.net"))
    small, election = open_survey(other, 1, 6), open_survey(other, 1, 12, seats=3)
    for _ in range(ELECTORS):
        vote(server, election)
    surveys = [open_survey(server.api, 50, 12, methods=["markov", "thurstone"]) for _ in range(LONG_COUNTS)]
    await_counts(server)
    for survey in surveys:
        vote(server, survey)
    for survey in surveys[::2]:
        server.api.post(f"{survey['url']}close/").raise_for_status()
    print(f"Behind {LONG_COUNTS} first counts of 50 × 12 by thurstone, half of them final:")

    other.post(f"{election['url']}close/").raise_for_status()
    final = seconds_until(lambda: results(election)["final"])
    recorded = final + seconds_until(lambda: other.get(f"{election['url']}record/").status_code == 200)
    report.check("  another organisation's final STV result, s", final, at_most=A_FEW_SECONDS)
    report.check("  and its record, s", recorded, at_most=A_FEW_SECONDS)
    vote(server, small)
    current = seconds_until(lambda: results(small)["current"])
    report.check("  a small poll's ballot, counted by every method, s", current, at_most=A_FEW_SECONDS)

    report.check(
        "  long counts still unfinished", server.query(f"{STALE} AND name = 'thurstone'")[0][0], at_least=LONG_COUNTS
    )

    for survey in surveys:
        server.api.delete(survey["url"]).raise_for_status()
    await_counts(server)
    time.sleep(3)
    before = workers_seconds(server)
    time.sleep(2)
    report.check(
        "  workers, 3 s after the surveys were deleted, cores", (workers_seconds(server) - before) / 2, at_most=0.05
    )


def cost_of_a_ballot(server):
    """In workers that have just been counting, and in workers that have had a rest."""
    poll, costs = open_survey(server.api, 50, 6), []
    for _ in range(BALLOTS_BEFORE):
        vote(server, poll)
    await_counts(server)
    for pause in [2] * BALLOTS_TIMED + [REST_SECONDS]:
        time.sleep(pause)
        before = workers_seconds(server)
        vote(server, poll)
        await_counts(server)
        costs.append(workers_seconds(server) - before)
    return {"": statistics.median(costs[:-1]), " after a rest": costs[-1]}


def measure_ballot(report, server):
    ours = cost_of_a_ballot(server)
    with Server(server.folder / "before", **first_release(server.folder / "before")) as earlier:
        theirs = cost_of_a_ballot(earlier)
    for name, seconds in ours.items():
        title = f"One more ballot on 50 × 6{name}: {seconds:.2f} s over 0.1.0's {theirs[name]:.2f} s"
        report.check(title, seconds / theirs[name], at_most=0.1)


def measure_share(report, server):
    halls = {
        "one poll of 6 options": [(1, 6, {})],
        "one survey of 50 × 6": [(50, 6, {})],
        "40 polls, and 4 surveys by thurstone": [(1, 6, {})] * 40
        + [(50, 12, {"methods": ["markov", "thurstone"]})] * 4,
    }
    for name, shapes in halls.items():
        polls = [open_survey(server.api, questions, size, **fields) for questions, size, fields in shapes]
        await_counts(server)
        before, start, lags = workers_seconds(server), time.perf_counter(), []
        cast_at = []
        for ballot in range(VOTING_SECONDS * BALLOTS_A_SECOND):
            time.sleep(max(0, start + ballot / BALLOTS_A_SECOND - time.perf_counter()))
            vote(server, polls[ballot % len(polls)])
            cast_at.append(time.perf_counter())
            if len(polls) == 1 and ballot % 10 == 9:
                uncounted = server.query(f"{STALE.replace('count(*)', 'b.revision - r.revision')} AND lane = 'quick'")
                lags.append(cast_at[-1] - cast_at[-min(uncounted[0][0], len(cast_at))] if uncounted else 0)
        share = (workers_seconds(server) - before) / (time.perf_counter() - start) / len(os.sched_getaffinity(0))
        report.check(f"Voting in {name}: share of the machine", share, at_most=1 / 3)
        if lags:
            report.check(
                "  the oldest uncounted ballot's age, 90th percentile, s",
                statistics.quantiles(lags, n=10)[-1],
                at_most=1,
            )
        for poll in polls:
            server.api.delete(poll["url"]).raise_for_status()


def main(wanted):
    parts, report = {"turns": measure_turns, "ballot": measure_ballot, "share": measure_share}, Report()
    with (
        tempfile.TemporaryDirectory() as folder,
        services_for("postgres" if "postgres" in wanted else "sqlite") as services,
        Server(Path(folder), **services.environment) as server,
    ):
        for part in [name for name in parts if name in wanted] or parts:
            parts[part](report, server)
        report.check("Errors in the log", server.log.count("Traceback"), at_most=0)
    report.finish()


if __name__ == "__main__":
    main(sys.argv[1:])
