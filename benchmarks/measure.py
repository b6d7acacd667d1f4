"""What the benchmarks share. Import it before numpy, so that we and our peers each get one thread."""

import os
import sys
import time
from pathlib import Path

for variable in (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
):
    os.environ[variable] = "1"

DATA = Path(os.environ.get("RANKWELL_TEST_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def timed(work, repeats=3):
    """The least processor time that `work()` took, which other load disturbs least, and its result."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


class Report:
    """Prints each figure beside its bar. `finish` exits with 1 if any was missed."""

    def __init__(self):
        self.missed = 0

    def check(self, name, value, *, at_least=None, at_most=None):
        met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
        bars = [f"{sign} {bar:g}" for sign, bar in ((">=", at_least), ("<=", at_most)) if bar is not None]
        verdict = ("ok" if met else "MISSED") if bars else ""
        print(f"{name:<72} {value:>10.4g}  {' and '.join(bars):<20} {verdict}", flush=True)
        self.missed += not met

    def finish(self):
        sys.exit(1 if self.missed else 0)
