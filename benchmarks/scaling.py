"""Every method that takes rankings, on the 43,942 ballots of Dublin North and on a tenth of them.

python -m benchmarks.scaling [METHOD ...]
"""

from benchmarks.measure import DATA, Report, timed  # isort: skip

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

from tallying import formats
from tallying.engine import count
from tallying.engine.registry import all_methods, get_method

DUBLIN_NORTH = DATA / "preflib" / "00001-00000001.soi"
QUICK_SECONDS = 0.5
# Terms of city budgets, each timed as if it were a method.
TERMS = {
    "greedy/stop": {"misfit": "stop", "threshold": 50, "ties": "listed"},
    "greedy/poznan": {"misfit": "poznan", "threshold": 50},
    "equal-shares/comparison": {"completion": "add1-comparison", "threshold": 50, "ties": "cheaper"},
}


def settings_for(name, options):
    """Seats to fill, a sum to share and projects to fund, for the methods that take them."""
    costs = {key: 50_000 + 10_000 * index for index, key in enumerate(options)}
    offered = {"seats": 4, "budget": 500_000, "costs": costs}
    declared = get_method(name.partition("/")[0]).settings
    terms = TERMS[name] | {"exclusive": options[:2]} if name in TERMS else {}
    return {setting.name: offered[setting.name] for setting in declared if setting.name in offered} | terms


def seconds_to_count(profile, name):
    def work():
        # A fresh profile, so that nothing worked out in the last run is reused.
        return count(replace(profile), name.partition("/")[0], **settings_for(name, profile.options))

    seconds, outcome = timed(work, repeats=1)
    assert outcome.winners or outcome.explanations or outcome.details
    return timed(work, repeats=5)[0] if seconds < QUICK_SECONDS else seconds


def measure(name):
    """Seconds for a tenth and for all, with a row for each ballot as a ballot box has them, and the peak MB."""
    merged = formats.read(DUBLIN_NORTH.read_bytes(), DUBLIN_NORTH.name).election.questions[0].profile
    rows = np.random.default_rng(0).permutation(np.repeat(np.arange(len(merged)), merged.counts))
    profiles = (merged.take(part, np.ones(len(part))) for part in (rows[: len(rows) // 10], rows))
    tenth, whole = (seconds_to_count(profile, name) for profile in profiles)
    return tenth, whole, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    names = sys.argv[1:] or [*(method.name for method in all_methods() if "ranking" in method.shapes), *TERMS]
    report = Report()
    # A process for each method, so that each has a peak of its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name, (tenth, whole, megabytes) in zip(names, pool.map(measure, names), strict=True):
            report.check(f"{name}: s", whole)
            report.check(f"{name}: peak MB", megabytes, at_most=1000)
            report.check(f"{name}: time for all over time for a tenth", whole / tenth, at_most=12)
    report.finish()


if __name__ == "__main__":
    main()
