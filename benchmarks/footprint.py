"""What a server costs while it starts and while it waits, beside release 0.1.0. Linux only.

python -m benchmarks.footprint [start] [results] [idle] [postgres]
"""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.first_release import first_release
from benchmarks.measure import Report
from benchmarks.services import services_for
from tests.fixtures.servers import OPERATOR, Server
from tests.support import DINNER, ROOT

OLD_POLLS = 2_000
# Long enough for every process to have started, and for a worker without work to have left.
SETTLING_SECONDS = 5
# Even an idle server asks every sweep once in this time.
IDLE_SECONDS = 30
# The seconds between two ballots, and how many are timed. After the longer rest a worker has to be forked.
RESTS = {"in a stream": (0.4, 15), "after a rest": (SETTLING_SECONDS, 7)}
RESULTS = "SELECT 1 FROM tallying_result result JOIN tallying_box box ON box.id = box_id"
WHILE_COUNTING = "while counting"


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
    server.cast(poll, DINNER[0]).raise_for_status()
    cast_at = time.perf_counter()
    while server.query(f"{RESULTS} WHERE lane = 'quick' AND result.revision < box.revision"):
        time.sleep(0.005)
    return time.perf_counter() - cast_at


def both_releases(folder):
    """Servers that have not started yet: ours, and 0.1.0. Their source is compiled, as installing would do."""
    servers = []
    for name, environment in (("now", {"PYTHONPATH": str(ROOT)}), ("before", first_release(folder))):
        subprocess.run([sys.executable, "-m", "compileall", "-q", "-x", r"/\.", environment["PYTHONPATH"]], check=True)
        (folder / name).mkdir()
        servers.append(Server(folder / name, **environment))
    return servers


def start_and_vote(server):
    figures = {}
    try:
        figures["first start, seconds of processor time"] = start(server)
        server.stop()
        figures["later start, seconds of processor time"] = start(server)
        figures |= {f"started, MB of {kind}": size for kind, size in megabytes(server).items()}
        server.api = server.client(server.new_token(OPERATOR["email"]))
        poll = server.open_poll()
        for ranking in DINNER:
            server.cast(poll, ranking).raise_for_status()
        server.current_results(poll)
        for page in (poll["vote_url"], poll["results_url"]):
            server.anonymous.get(page).raise_for_status()
        figures |= {f"{WHILE_COUNTING}, MB of {kind}": size for kind, size in megabytes(server).items()}
        time.sleep(SETTLING_SECONDS)
        return figures | {f"after a count, MB of {kind}": size for kind, size in megabytes(server).items()}
    finally:
        server.stop()


def measure_start(report, folder):
    ours, theirs = map(start_and_vote, both_releases(folder))
    for name, figure in ours.items():
        bar = None if name.startswith(WHILE_COUNTING) else 0.5
        report.check(f"{name}: {figure:.3g} over {theirs[name]:.3g}", figure / theirs[name], at_most=bar)


def kill_in_a_count(server, poll):
    """So that a lease is left behind, which has to run out."""
    held = f"{RESULTS} WHERE lease != ''"
    while True:
        while not server.query(held):
            server.cast(poll, DINNER[0]).raise_for_status()
        server.stop(how=signal.SIGKILL)
        if server.query(held):
            return
        server.start()


def measure_results(report, folder):
    """By the wall clock, so the two servers take turns."""
    now, before = both_releases(folder)
    with now, before:
        polls = {server: server.open_poll() for server in (now, before)}
        for name, (rest, ballots) in RESTS.items():
            waits = {now: [], before: []}
            for ballot in range(ballots):
                for server, poll in polls.items():
                    time.sleep(rest / 2 + ballot / 100)  # so that casts fall anywhere between two looks for work
                    waits[server].append(1e3 * seconds_to_result(server, poll))
            ours, theirs = map(statistics.median, waits.values())
            report.check(f"ballot to result {name}, ms: {ours:.0f} over {theirs:.0f}", ours / theirs)
        before.stop()
        kill_in_a_count(now, polls[now])
        killed_at = time.perf_counter()
        now.start()
        now.current_results(polls[now])
        report.check("seconds from kill -9 in a count to current results", time.perf_counter() - killed_at, at_most=10)


def idle(report, name, server, *services):
    """With the time of the database and broker."""
    filling = [sys.executable, "-m", "benchmarks.old_polls", str(OLD_POLLS)]
    subprocess.run(filling, cwd=ROOT, env=server.environment, check=True)
    with server:
        time.sleep(SETTLING_SECONDS)
        groups = {name: leaders_of(server)} | ({"PostgreSQL and Redis": services} if services else {})
        before = {group: seconds_used(*leaders) for group, leaders in groups.items()}
        time.sleep(IDLE_SECONDS)
        for group, leaders in groups.items():
            share = 100 * (seconds_used(*leaders) - before[group]) / IDLE_SECONDS
            report.check(f"{group}, idle with {OLD_POLLS:,} polls: % of a core", share, at_most=1)
        for kind, size in megabytes(server).items():
            report.check(f"{name}: MB of {kind}", size)


def measure_idle(report, folder):
    # With a mail server the mail's sweeps have more to ask. No mail waits, so it is never called.
    idle(report, "serve", Server(folder, EMAIL_URL="dummymail://"))


def measure_postgres(report, folder):
    with services_for("postgres") as services:
        server = Server(folder, EMAIL_URL="dummymail://", **services.environment)
        idle(report, "web, worker and beat", server, *services.process_ids)


if __name__ == "__main__":
    report = Report()
    parts = {"start": measure_start, "results": measure_results, "idle": measure_idle, "postgres": measure_postgres}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](report, Path(scratch))
    report.finish()
