"""Handing out a task in a job of 10,000 items and 100,000 rankings, against one of 100 items and 1,000.

It runs on a throw-away SQLite database. Give the URL of an empty PostgreSQL database to run on that instead.
"""

import statistics
import sys
import time

from benchmarks.measure import Report, timed

# isort: split
import benchmarks.scratch_site  # noqa: F401

# isort: split

from accounts.organisations import ensure_user
from benchmarks.crowd_scenes import add_past
from polls.core.access import linked_poll
from polls.core.drafting import create_poll
from polls.core.lifecycle import open_poll
from polls.crowd.assignments import hand_out
from polls.crowd.display import display_of
from polls.crowd.job import estimate_of
from polls.crowd.upkeep import tend_jobs
from polls.crowd.workers import worker_with
from tallying.recount.stale import recount, stale_results

SIZES = (100, 10_000)
RANKINGS_AN_ITEM, TIMED_TASKS = 10, 200
# SQLite works inside this process, and waiting for the disk would hide any difference. PostgreSQL does not.
CLOCK = time.perf_counter if sys.argv[1:] else time.process_time


def worked_job(user, items):
    """An open job and its workers' codes."""
    fields = {"title": "Items", "kind": "crowd", "setup": {"tasks_per_worker": 200, "max_judgments": 10**6}}
    fields["questions"] = [{"options": [f"item {number}" for number in range(items)]}]
    poll = create_poll(user.memberships.get().organisation, user, fields)
    open_poll(poll, user)
    return poll, add_past(poll, items * RANKINGS_AN_ITEM)


def seconds_to_hand_out(poll_id, code):
    """All that a request does: finding the job and the worker, leasing a task, and reading its items."""
    start = CLOCK()
    poll = linked_poll(poll_id)
    display_of(poll, hand_out(worker_with(poll, code)))
    return CLOCK() - start


def main():
    report, user = Report(), ensure_user("requester@example.org")
    jobs = [worked_job(user, items) for items in SIZES]
    for result in stale_results():
        recount(result.pk)
    assert all(estimate_of(poll).results for poll, _codes in jobs)
    report.check("Planning both jobs' next tasks, outside any request, s", timed(tend_jobs, 1)[0])
    # In turns, so that other load falls on both alike.
    turns = [
        [seconds_to_hand_out(poll.pk, codes[turn % len(codes)]) for poll, codes in jobs] for turn in range(TIMED_TASKS)
    ]
    small, large = (statistics.median(each) for each in zip(*turns, strict=True))
    report.check("Handing out a task at 100 items, ms", 1000 * small)
    report.check("Handing out a task at 10,000 items and 100,000 rankings, ms", 1000 * large)
    report.check("Large against small", large / small, at_most=2)
    report.finish()


if __name__ == "__main__":
    main()
