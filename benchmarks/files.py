"""Reading files: speed beside preflibtools, and the memory and time that a million rows take."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import DATA, Report, timed

# isort: split
import numpy as np
from preflibtools.instances import OrdinalInstance

from tallying.formats import read

OPTIONS = [f"Option {letter}" for letter in "ABCDEFGHIJ"]
ROWS = 1_000_000


def beside_preflibtools(report, name):
    path = DATA / "preflib" / name
    ours, reading = timed(lambda: read(path.read_bytes(), name), repeats=7)
    theirs, instance = timed(lambda: OrdinalInstance(str(path)), repeats=7)
    orders = Counter()
    for ballot in reading.election.questions[0].profile:
        orders[tuple(frozenset(item + 1 for item in tier) for tier in ballot.tiers)] += ballot.count
    assert orders == {tuple(map(frozenset, order)): count for order, count in instance.multiplicity.items()}
    report.check(f"{name}: times as fast as preflibtools", theirs / ours, at_least=1)


def write_table(path, layout, rows):
    """Ballots with an id each, nearly all different. Returns how many put the first option above the second."""
    header, line = LAYOUTS[layout]
    rng, above = np.random.default_rng(5), 0
    with path.open("w") as file:
        file.write(f"id,{header}\n")
        for start in range(0, rows, 10_000):
            orders = np.argsort(rng.gumbel(size=(10_000, len(OPTIONS))) + np.linspace(0, 1, len(OPTIONS)))
            places = np.argsort(orders)
            above += int((places[:, 0] < places[:, 1]).sum())
            both = zip(orders.tolist(), places.tolist(), strict=True)
            file.writelines(f"{start + row},{line(*ballot)}\n" for row, ballot in enumerate(both))
    return above


LAYOUTS = {
    "a column per option": (",".join(OPTIONS), lambda order, places: ",".join(str(place + 1) for place in places)),
    "a column per rank": (
        ",".join(f"rank{place + 1}" for place in range(len(OPTIONS))),
        lambda order, places: ",".join(OPTIONS[item] for item in order),
    ),
    "one cell per ballot": ("ranking", lambda order, places: ">".join(OPTIONS[item] for item in order)),
}


def tally(path):
    """The result of the default methods, and the processor seconds and peak megabytes of the whole command."""
    with subprocess.Popen([sys.executable, "-m", "rankwell", "tally", path, "--json"], stdout=subprocess.PIPE) as run:
        output = run.stdout.read()
        usage = os.wait4(run.pid, 0)[2]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return json.loads(output), usage.ru_utime + usage.ru_stime, megabytes


def seconds_to_read(path):
    return timed(lambda: read(path.read_bytes(), path.name).election.ballots)[0]


def at_scale(report, layout, path):
    seconds = []
    for rows in (ROWS // 10, ROWS):
        above = write_table(path, layout, rows)
        # In a process of its own: a child's peak memory is never reported as lower than its parent's.
        with ProcessPoolExecutor(1) as pool:
            reading = pool.submit(seconds_to_read, path).result()
        document, whole, megabytes = tally(path)
        (question,) = document["questions"]
        assert (document["ballots"], question["pairwise"][0][1]) == (rows, above)
        assert not any("error" in result for result in question["results"].values())
        seconds.append((reading, whole))
    (small_read, small_whole), (large_read, large_whole) = seconds
    report.check(f"{layout}, a million rows: seconds to read", large_read)
    report.check(f"{layout}, a million rows: seconds to tally", large_whole)
    report.check(f"{layout}, a million rows: peak MB of tally", megabytes, at_most=1000)
    report.check(f"{layout}: cost of ten times the rows, reading", large_read / small_read, at_most=12)
    report.check(f"{layout}: cost of ten times the rows, tally", large_whole / small_whole, at_most=12)


if __name__ == "__main__":
    report = Report()
    for name in ("00001-00000001.soi", "00001-00000002.toc", "00021-00000011.toi"):
        beside_preflibtools(report, name)
    with tempfile.TemporaryDirectory() as folder:
        for layout in LAYOUTS:
            at_scale(report, layout, Path(folder, "ballots.csv"))
    report.finish()
