"""What a server costs while it starts and while it waits, beside release 0.1.0. Linux only.

python -m benchmarks.footprint [start] [idle] [postgres]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.first_release import first_release
from benchmarks.measure import Report
from tests.fixtures.backends import Postgres, Redis
from tests.fixtures.servers import OPERATOR, Server
from tests.support import DINNER, ROOT

OLD_POLLS = 2_000
# Long enough for every process to have started, and for a worker without work to have left.
SETTLING_SECONDS = 5
# Even an idle server asks every sweep once in this time.
IDLE_SECONDS = 30
BALLOTS_TIMED = 15


def family(*leaders):
    """The folders in /proc of these processes and all that descend from them."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    parents, found = dict(map(int, line.split()) for line in listing.splitlines()), set(leaders)
    while children := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= children
    return [Path(f"/proc/{pid}") for pid in found]


def leaders_of(server):
    return [process.pid for process in server.processes.values()]


def seconds_used(*leaders):
    """Processor time, with that of the children that have ended."""
    ticks = 0
    for process in family(*leaders):
        with suppress(OSError):
            ticks += sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def megabytes(server):
    """Summed. RSS counts a shared page in each process that has it, and PSS once."""
    sums = {"RSS": 0, "PSS": 0}
    for process in family(*leaders_of(server)):
        with suppress(OSError):
            for name, kilobytes, *_ in map(str.split, (process / "smaps_rollup").read_text().splitlines()):
                if (kind := name.upper().rstrip(":")) in sums:
                    sums[kind] += int(kilobytes) / 1024
    return sums


def start(server):
    """The processor time until it answers and has calmed down."""
    server.start()
    time.sleep(SETTLING_SECONDS)
    return seconds_used(*leaders_of(server))


def seconds_to_result(server, poll):
    """From a cast's answer until the official result has the ballot."""
    ballots = server.api.get(f"polls/{poll['id']}/results/").json()["ballots"] + 1
    server.cast(poll, DINNER[ballots % len(DINNER)]).raise_for_status()
    cast_at = time.perf_counter()
    while server.query("SELECT 1 FROM tallying_result r JOIN tallying_box b ON b.id = box_id "
                       "WHERE lane = 'quick' AND r.revision < b.revision"):  # fmt: skip
        time.sleep(0.005)
    return time.perf_counter() - cast_at


def start_and_vote(folder, **environment):
    """The figures that are compared with 0.1.0."""
    # Compiles the source, which installing does.
    compiling = [sys.executable, "-m", "compileall", "-q", "-x", r"/\.", environment.get("PYTHONPATH", ROOT)]
    subprocess.run(compiling, check=True)
    folder.mkdir(exist_ok=True)
    server, figures = Server(folder, **environment), {}
    try:
        figures["first start, seconds of processor time"] = start(server)
        server.stop()
        figures["later start, seconds of processor time"] = start(server)
        figures |= {f"started, MB of {kind}": size for kind, size in megabytes(server).items()}
        server.api = server.client(server.new_token(OPERATOR["email"]))
        poll, waits = server.open_poll(), []
        for ballot in range(BALLOTS_TIMED):
            time.sleep(0.3 + ballot / 100)  # so that casts fall anywhere between two looks for work
            waits.append(seconds_to_result(server, poll))
        server.current_results(poll)
        for page in (poll["vote_url"], poll["results_url"]):
            server.anonymous.get(page).raise_for_status()
        during = {f"while counting, MB of {kind}": size for kind, size in megabytes(server).items()}
        time.sleep(SETTLING_SECONDS)
        figures |= {f"after a count, MB of {kind}": size for kind, size in megabytes(server).items()}
        during["ballot to result, ms"] = 1e3 * statistics.median(waits)
        during["the same after a rest, ms"] = 1e3 * seconds_to_result(server, poll)
        return figures, during
    finally:
        server.stop()


def measure_start(report, folder):
    before = start_and_vote(folder / "before", **first_release(folder))
    now = start_and_vote(folder / "now")
    for ours, theirs, bar in zip(now, before, (0.5, None), strict=True):
        for name, figure in ours.items():
            report.check(f"{name}: {figure:.3g} over {theirs[name]:.4g}", figure / theirs[name], at_most=bar)


def idle(report, name, server, *services):
    """With the time of the database and broker."""
    filling = [sys.executable, "-m", "benchmarks.old_polls", str(OLD_POLLS)]
    subprocess.run(filling, cwd=ROOT, env=server.environment, check=True)
    with server:
        time.sleep(SETTLING_SECONDS)
        groups = {"": leaders_of(server)} | ({", in PostgreSQL and Redis": services} if services else {})
        before = {group: seconds_used(*leaders) for group, leaders in groups.items()}
        time.sleep(IDLE_SECONDS)
        for group, leaders in groups.items():
            share = 100 * (seconds_used(*leaders) - before[group]) / IDLE_SECONDS
            report.check(f"{name}, idle with {OLD_POLLS:,} polls{group}: % of a core", share, at_most=1)
        for kind, size in megabytes(server).items():
            report.check(f"{name}: MB of {kind}", size)


def measure_idle(report, folder):
    # With a mail server the mail's sweeps have more to ask. No mail waits, so it is never called.
    idle(report, "serve", Server(folder, EMAIL_URL="dummymail://"))


def measure_postgres(report, folder):
    postgres, redis = Postgres(), Redis()
    try:
        server = Server(folder, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url, EMAIL_URL="dummymail://")
        postmaster = int((postgres.folder / "data/postmaster.pid").read_text().split()[0])
        idle(report, "web, worker and beat", server, postmaster, redis.process.pid)
    finally:
        redis.stop()
        postgres.remove()


if __name__ == "__main__":
    parts, report = {"start": measure_start, "idle": measure_idle, "postgres": measure_postgres}, Report()
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](report, Path(scratch))
    report.finish()
