"""Casting under load on loopback, as a share of the rate of an empty DRF view on the same server. Needs wrk.

python -m benchmarks.load [sqlite] [postgres] [postgres-2]
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Report
from benchmarks.services import SETUPS, services_for
from tests.fixtures.servers import Server
from tests.support import DINNER, ROOT

# The two are timed in turns, so that both meet the same machine.
TURNS, SECONDS = 2, 3
CODES_IN_A_TURN = 10_000
SITE = {"DJANGO_SETTINGS_MODULE": "benchmarks.load_site.settings", "PYTHONPATH": str(ROOT)}
BALLOT = json.dumps({"answers": [{"ranking": [[key] for key in DINNER[0]]}]})
OPTIONS = list("abcdef")
POLLS = {
    "link poll": ({}, 0.4),
    "secret link poll": ({"secret": True}, 0.25),
    "named roll": ({"access": "roll", "secret": False}, 0.25),
    "secret roll": ({"access": "roll", "secret": True}, 0.25),
}
# Sends the lines of a file in turn: each has an Authorization header, a tab and a body.
SCRIPT = """
local casts, sent = {}, 0
function init(arguments)
  for line in io.lines(arguments[1]) do
    local voter, body = line:match("(.*)\\t(.*)")
    local headers = {["Content-Type"] = "application/json", Authorization = voter ~= "" and voter or nil}
    casts[#casts + 1] = wrk.format("POST", nil, headers, body)
  end
end
function request()
  sent = sent + 1
  return casts[sent % #casts + 1]
end
"""
draw = random.Random(0)


def wrk(*arguments):
    """Requests a second, how many were answered, and how many failed."""
    command = ["wrk", "--threads=1", "--connections=64", f"--duration={SECONDS}s", "--timeout=20s", *arguments]
    output = subprocess.check_output(command, text=True)
    faults = re.findall(r"(?:responses:|connect|read|write|timeout) (\d+)", output)
    rate, answered = re.search(r"Requests/sec:\s+(\S+)", output)[1], re.search(r"(\d+) requests in", output)[1]
    return float(rate), int(answered), sum(map(int, faults))


def write_casts(server, poll, path):
    voters = [""] * CODES_IN_A_TURN
    if poll["access"] == "roll":
        made = server.api.post(f"polls/{poll['id']}/voters/", json={"codes": CODES_IN_A_TURN}).raise_for_status()
        voters = [f"Voter {code}" for code in made.json()["codes"]]
    bodies = (json.dumps({"answers": [{"ranking": draw.sample(OPTIONS, len(OPTIONS))}]}) for _ in voters)
    path.write_text("".join(f"{voter}\t{body}\n" for voter, body in zip(voters, bodies, strict=True)))


def measure(report, database, server):
    script, lines = server.folder / "cast.lua", server.folder / "casts.txt"
    script.write_text(SCRIPT)
    wrk(f"{server.url}/empty/")
    for name, (fields, bar) in POLLS.items():
        poll, turns = server.open_poll(OPTIONS, **fields), []
        for _ in range(TURNS):
            write_casts(server, poll, lines)
            if not poll["secret"]:  # or the last turn's count would slow the empty view
                server.current_results(poll)
            empty, _, _ = wrk(f"{server.url}/empty/")
            turns.append((empty, *wrk(f"--script={script}", f"{server.url}/api/v1/polls/{poll['id']}/ballots/", lines)))
        empty, casts, answered, faults = map(sum, zip(*turns, strict=True))
        server.api.post(f"polls/{poll['id']}/close/").raise_for_status()
        stored = server.current_results(poll)["ballots"]
        title = f"{database}, {name}: {casts / TURNS:.0f} casts/s over {empty / TURNS:.0f} empty/s"
        report.check(title, casts / empty, at_least=bar)
        report.check("  failed or lost", faults + max(0, answered - stored) + server.log.count("locked"), at_most=0)


def main(setups):
    report = Report()
    for setup in setups:
        with (
            tempfile.TemporaryDirectory() as folder,
            services_for(setup) as services,
            Server(Path(folder), **SITE, **services.environment) as server,
        ):
            measure(report, setup, server)
    report.finish()


if __name__ == "__main__":
    main(sys.argv[1:] or SETUPS)
