"""A running server with a million cast ballots in one poll, against the same server's poll of a thousand.

python -m benchmarks.million [sqlite|postgres]
"""

import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.footprint import family, leaders_of
from benchmarks.measure import Report
from benchmarks.services import services_for
from tests.fixtures.backends import wait_for
from tests.fixtures.servers import Server
from tests.support import ROOT

OPTIONS = list("abcdefghij")
SAMPLES = 40
SMALL_POLLS = 100
rng = random.Random(1)


def filled_poll(server, ballots):
    poll = server.open_poll(OPTIONS)
    fill = [sys.executable, "-m", "benchmarks.fill_box", poll["id"], str(ballots)]
    subprocess.run(fill, cwd=ROOT, env=server.environment, check=True)
    server.current_results(poll, seconds=1200)
    return poll


def results(server, poll, **headers):
    return server.api.get(f"polls/{poll['id']}/results/", headers=headers)


def seconds_until(condition):
    start = time.perf_counter()
    while not condition():
        time.sleep(0.01)
    return time.perf_counter() - start


def lag(server, poll):
    """The median time from an accepted ballot to a Markov result that holds it, while the Bayesian fit runs too."""
    held, lags = results(server, poll).json()["ballots"], []
    for due in range(held + 1, held + 1 + SAMPLES):
        time.sleep(rng.random() / 4)  # so that casts fall anywhere between two sweeps
        server.cast(poll, rng.sample(OPTIONS, 10)).raise_for_status()
        lags.append(seconds_until(lambda due=due: results(server, poll).json()["ballots"] == due))
    return statistics.median(lags)


def reading(server, poll):
    server.current_results(poll, seconds=1200)
    assert results(server, poll, **{"If-None-Match": results(server, poll).headers["ETag"]}).status_code == 304
    return statistics.median(results(server, poll).elapsed.total_seconds() for _ in range(SAMPLES))


def small_polls_lag(server, polls):
    """Until every method of every one of them holds a new ballot."""
    for poll in polls:
        server.cast(poll, ["a", "b"]).raise_for_status()
    return sum(seconds_until(lambda poll=poll: results(server, poll).json()["current"]) for poll in polls)


def download(server, path):
    """Seconds, and megabytes."""
    start = time.perf_counter()
    with server.api.stream("GET", path, timeout=1200) as answer:
        size = sum(map(len, answer.raise_for_status().iter_bytes()))
    return time.perf_counter() - start, size / 1e6


class Peak:
    """The most megabytes that any process of the server has held. It keeps looking, as forks and workers end."""

    def __init__(self, server):
        self.leaders, self.most = leaders_of(server), 0
        threading.Thread(target=self._watch, daemon=True).start()

    def megabytes(self):
        for process in family(*self.leaders):
            with suppress(OSError):
                for kilobytes in re.findall(r"VmHWM:\s+(\d+)", (process / "status").read_text()):
                    self.most = max(self.most, int(kilobytes) / 1e3)
        return self.most

    def _watch(self):
        while True:
            self.megabytes()
            time.sleep(0.5)


def measure(report, server):
    peak, small = Peak(server), filled_poll(server, 1_000)
    many = [server.open_poll(["a", "b", "c"]) for _ in range(SMALL_POLLS)]
    small_polls_lag(server, many)
    few = {"lag": lag(server, small), "reading": reading(server, small), "others": small_polls_lag(server, many)}

    huge = filled_poll(server, 1_000_000)
    for name, measured in (("lag", lag), ("reading", reading)):
        seconds = measured(server, huge)
        report.check(f"{name}: {1e3 * seconds:.1f} ms over {1e3 * few[name]:.1f} ms", seconds / few[name], at_most=2)
    server.cast(huge, ["a"])
    beside = small_polls_lag(server, many)
    report.check(
        f"{SMALL_POLLS} small polls beside it: {beside:.1f} s over {few['others']:.1f} s", beside / few["others"]
    )

    server.api.post(f"polls/{huge['id']}/close/").raise_for_status()
    report.check(
        "seconds from the close to a final result", seconds_until(lambda: results(server, huge).json()["final"])
    )
    report.check(
        "seconds more until every method is current", seconds_until(lambda: results(server, huge).json()["current"])
    )
    report.check(
        "disagreements between the running totals and the final count", server.log.count("disagree"), at_most=0
    )
    report.check("peak megabytes of any process, counting", peak.megabytes(), at_most=1000)
    wait_for(lambda: server.anonymous.get(f"polls/{huge['id']}/terms/").json()["records"], 1200)
    report.check("  after making the record", peak.megabytes(), at_most=1000)
    for path in ("exports/csv/", "exports/preflib/", "record/"):
        seconds, size = download(server, f"polls/{huge['id']}/{path}")
        report.check(f"  after {path} ({size:.0f} MB in {seconds:.0f} s)", peak.megabytes(), at_most=1000)
    report.check("processes that died", server.log.count("Restarting"), at_most=0)


def main(folder, database="sqlite"):
    report = Report()
    with services_for(database) as services, Server(folder, **services.environment) as server:
        measure(report, server)
    report.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
