"""How long a user waits for each feature, through the command and through Python, start-up and imports included.

Each runs in a new process, on 30 ballots and on ten times a usual number. python -m benchmarks.features [WORD ...]
"""

from benchmarks.measure import Report  # isort: skip

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import made_files

SMALL = 30
COMMAND = (sys.executable, "-m", "rankwell")
PYTHON = (sys.executable, "-c")
DRAW = "import rankwell, sys; result = rankwell.tally({}); result.table(); result._repr_html_()"
PATH, FRAME = DRAW.format("sys.argv[1]"), DRAW.format("__import__('pandas').read_csv(sys.argv[1])")
LISTS = DRAW.format("[line.strip().split('>') for line in open(sys.argv[1])]")


def tally(*arguments):
    return lambda path: [*COMMAND, "tally", path, *arguments]


def seats(rulebook):
    return tally("--rulebook", rulebook, "--set", "seats=5")


def convert(name):
    return lambda path: [*COMMAND, "convert", path, path.with_name(name)]


def python(program):
    return lambda path: [*PYTHON, program, path]


# What is timed, the file in `made_files`, the ballots in the large one, and the command line for its path.
FEATURES = [
    *((f"tally {name}", name, 100_000, tally()) for name in made_files.LAYOUTS),
    ("tally ranks.xlsx", "ranks.xlsx", 20_000, tally()),
    *((f"rulebook {name}", "ballots.blt", 100_000, seats(name)) for name in ("scottish-stv", "meek", "ers97")),
    ("rulebook debian", "ballots.blt", 100_000, tally("--rulebook", "debian", "--set", "roll=200000")),
    ("rulebook kubernetes", "ballots.blt", 100_000, seats("kubernetes")),
    ("rulebook instant-runoff", "ballots.soi", 100_000, tally("--rulebook", "instant-runoff")),
    ("rulebook star", "stars.csv", 100_000, seats("star")),
    ("rulebook proportional-approval", "ticks.csv", 100_000, seats("proportional-approval")),
    ("ratings", "stars.csv", 100_000, tally("--set", "cells=ratings")),
    ("camps", "ballots.soi", 20_000, tally("--method", "camps")),
    ("thurstone", "ballots.soi", 20_000, tally("--method", "thurstone")),
    *((f"budget {name}", "city.pb", 100_000, tally("--rulebook", name)) for name in ("poznan", "wieliczka")),
    ("crowd", "workers.csv", 50_000, tally()),
    ("leaderboard", "battles.csv", 300_000, tally()),
    *((f"convert to {name}", "ballots.soi", 100_000, convert(f"out.{name}")) for name in ("csv", "blt", "abif")),
    ("convert to xlsx", "ballots.soi", 20_000, convert("out.xlsx")),
    ("verify", "record.json", 100_000, lambda path: [*COMMAND, "verify", path]),
    ("Python, a path", "ballots.soi", 100_000, python(PATH)),
    ("Python, lists", "ballots.txt", 100_000, python(LISTS)),
    ("Python, a frame of ranks", "ranks.csv", 100_000, python(FRAME)),
    ("Python, a frame of battles", "battles.csv", 300_000, python(FRAME)),
]


def wait_for(report, title, command):
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        _pid, status, usage = os.wait4(run.pid, 0)
    assert status == 0, command
    report.check(
        f"{title}: s, with {usage.ru_utime + usage.ru_stime:.2f} of processor time", time.perf_counter() - start
    )


def main(words):
    def is_wanted(title):
        return not words or any(word in title for word in words)

    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        for title, name, large, command in FEATURES:
            for ballots in (SMALL, large) if is_wanted(title) else ():
                if not (path := Path(folder, f"{ballots}-{name}")).exists():
                    made_files.make(path, name, ballots)
                wait_for(report, f"{title}, {ballots:,}", command(path))
    for options in ("2", "12") if is_wanted("plan") else ():
        wait_for(report, f"plan, {options} options", [*COMMAND, "plan", "--accuracy", "0.6", "--options", options])
    report.finish()


if __name__ == "__main__":
    main(sys.argv[1:])
