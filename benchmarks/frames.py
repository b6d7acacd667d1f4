"""`rankwell.tally()` on a frame of a million named pairs, beside evalica."""

from benchmarks.measure import Report, timed  # isort: skip

from functools import partial

import evalica
import numpy as np
import pandas as pd
import polars as pl

import rankwell

PAIRS = 1_000_000


def comparisons(rng, size):
    names, strengths = np.array([f"item {index}" for index in range(size)], object), rng.normal(size=size)
    left = rng.integers(size, size=PAIRS)
    right = (left + rng.integers(1, size, size=PAIRS)) % size
    left_wins = rng.logistic(size=PAIRS) < strengths[left] - strengths[right]
    sides = np.array(["right", "left"], object)
    columns = {"left": names[left].tolist(), "right": names[right].tolist(), "winner": sides[1 * left_wins].tolist()}
    return pd.DataFrame(columns), pl.DataFrame(columns)


def by_evalica(frame):
    winners = frame["winner"].map({"left": evalica.Winner.X, "right": evalica.Winner.Y})
    scores = evalica.bradley_terry(frame["left"], frame["right"], winners).scores
    return scores / scores.sum()


def compare(report, frame, polars_frame, label):
    their_seconds, theirs = timed(partial(by_evalica, frame))
    report.check(f"{label}: evalica's seconds", their_seconds)
    same = {"method": "plackett-luce", "estimate": "mle"}
    for name, given, settings in (("pandas", frame, same), ("Polars", polars_frame, same), ("defaults", frame, {})):
        seconds, result = timed(partial(rankwell.tally, given, **settings))
        report.check(f"{label}, {name}: times as fast", their_seconds / seconds, at_least=2 if settings else 1)
        if settings:
            ours = pd.Series(result.document["questions"][0]["results"]["plackett-luce"]["scores"])
            report.check(f"{label}, {name}: largest difference in a weight", (ours - theirs).abs().max(), at_most=1e-6)


if __name__ == "__main__":
    report, rng = Report(), np.random.default_rng(0)
    for size in (100, 1_000):
        compare(report, *comparisons(rng, size), f"{size:,} items")
    report.finish()
