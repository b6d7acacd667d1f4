"""Casting under load on loopback, as a share of the rate of an empty DRF view on the same server. Needs wrk.

python -m benchmarks.load
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measure import Report
from tests.fixtures.backends import Postgres, Redis
from tests.fixtures.servers import Server
from tests.support import DINNER, ROOT

SECONDS = 8
SITE = {"DJANGO_SETTINGS_MODULE": "benchmarks.load_site.settings", "PYTHONPATH": str(ROOT)}
BALLOT = json.dumps({"answers": [{"ranking": [[key] for key in DINNER[0]]}]})


def wrk(url, seconds, *options):
    """Requests a second, how many were answered, and how many failed."""
    command = ["wrk", "--threads=1", "--connections=64", f"--duration={seconds}s", "--timeout=20s", *options, url]
    output = subprocess.check_output(command, text=True)
    faults = re.findall(r"(?:responses:|connect|read|write|timeout) (\d+)", output)
    rate, answered = re.search(r"Requests/sec:\s+(\S+)", output)[1], re.search(r"(\d+) requests in", output)[1]
    return float(rate), int(answered), sum(map(int, faults))


def measure(report, name, server, *, at_least=None, **fields):
    script = server.folder / "cast.lua"
    script.write_text(f"wrk.method = 'POST'\nwrk.headers['Content-Type'] = 'application/json'\nwrk.body = '{BALLOT}'")
    poll = server.open_poll(**fields)
    wrk(f"{server.url}/empty/", 3)
    empty, _, _ = wrk(f"{server.url}/empty/", SECONDS)
    casts, answered, faults = wrk(f"{server.url}/api/v1/polls/{poll['id']}/ballots/", SECONDS, f"--script={script}")
    stored = server.api.post(f"polls/{poll['id']}/close/").json()["ballots"]
    report.check(f"{name}: {casts:.0f} casts/s over {empty:.0f} empty/s", casts / empty, at_least=at_least)
    report.check("  failed or lost", faults + max(0, answered - stored) + server.log.count("locked"), at_most=0)


def main(folder):
    report = Report()
    with Server(folder, **SITE) as server:
        measure(report, "SQLite, workers running", server)
        measure(report, "SQLite, secret poll", server, secret=True)
    postgres, redis = Postgres(), Redis()
    services = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url, "RANKWELL_PROCESSES": "2"}
    try:
        with Server(folder, **SITE, **services) as server:
            measure(report, "PostgreSQL, workers running", server)
            measure(report, "PostgreSQL, secret poll", server, secret=True)
            server.stop("worker", "beat")
            measure(report, "PostgreSQL, workers paused", server, at_least=1 / 12)
    finally:
        redis.stop()
        postgres.remove()
    report.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
