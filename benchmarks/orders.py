"""Kemeny beside pref_voting; the cost and calibration of the exact posteriors; how often model comparison is right.

python -m benchmarks.orders [SECTION ...]
"""

from benchmarks.measure import Report, timed  # isort: skip

import resource
import sys

import numpy as np
from pref_voting.other_methods import kemeny_young_rankings
from pref_voting.profiles import Profile as PeerProfile

from tallying.engine import Profile, count
from tallying.engine.models import mallows, plackett_luce, thurstone, verdicts


def kemeny(report):
    rankings = mallows.sample(range(8), 0.9, 100, np.random.default_rng(0))
    kemeny_young_rankings(PeerProfile([[0, 1, 2]]))  # so that compiling is not timed
    theirs, (orders, distance) = timed(lambda: kemeny_young_rankings(PeerProfile(rankings.tolist())), repeats=1)
    ours, outcome = timed(lambda: count(Profile.from_rankings(rankings), "kemeny"), repeats=20)
    assert (outcome.details["distance"], outcome.details["optimal_orders"]) == (distance, len(orders))
    assert {int(key) for key in outcome.winners} == {order[0] for order in orders}
    report.check("Kemeny, 100 ballots x 8 options: ms", ours * 1000)
    report.check("Kemeny, 100 ballots x 8 options: times faster than pref_voting", theirs / ours, at_least=1000)


def limits(report):
    """Few ballots, or aimless ones, are the worst case: no order can be ruled out."""
    for ballots, dispersion in ((1, 0.5), (300_000, 1.0), (300_000, 0.8)):
        profile = Profile.from_rankings(mallows.sample(range(20), dispersion, ballots, np.random.default_rng(0)))
        for method in ("kemeny", "mallows"):
            seconds, _ = timed(lambda method=method, profile=profile: count(profile, method), repeats=1)
            report.check(f"{method}, {ballots:,} x 20 options, dispersion {dispersion}: s", seconds)
    report.check("Peak memory: MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, at_most=1000)


def mallows_poll(rng):
    """A profile, and each option's true place from 1. The truth is drawn from the prior."""
    order = rng.permutation(6)
    return Profile.from_rankings(mallows.sample(order, rng.random(), rng.integers(2, 30), rng)), order.argsort() + 1


def condorcet_poll(rng):
    forward = np.triu(rng.random((5, 5)) < 0.5, 1)
    truth = forward | np.triu(~forward, 1).T
    pairs = verdicts.sample(truth, rng.random(), rng.integers(2, 30), rng)
    return Profile.from_rankings(pairs, shape="pairs"), truth.sum(axis=0) + 1


def calibration(report):
    # Condorcet's model rarely gives a middling chance, so it takes more polls to fill those bins.
    for method, poll, polls in (("mallows", mallows_poll, 2000), ("condorcet-model", condorcet_poll, 20_000)):
        rng, rows = np.random.default_rng(0), []
        for _ in range(polls):
            profile, places = poll(rng)
            outcome = count(profile, method)
            for key, (best, worst) in outcome.details["place_intervals"].items():
                rows.append((best <= places[int(key)] <= worst, outcome.p_best[key], places[int(key)] == 1))
        covered, stated, happened = np.array(rows).T
        report.check(f"{method}: share of true places within the 90% interval", covered.mean(), at_least=0.85)
        bins = np.digitize(stated, [0.2, 0.4, 0.6, 0.8])
        gaps = np.bincount(bins, stated - happened) / np.bincount(bins)
        report.check(f"{method}: p_best against outcomes, worst of five bins", np.abs(gaps).max(), at_most=0.07)


def comparison(report):
    sources = {
        "plackett-luce": lambda rng: plackett_luce.sample(np.exp(rng.normal(size=5)), 2000, rng),
        "normal-equal": lambda rng: thurstone.sample(rng.normal(size=5), np.ones(5), 2000, rng),
        "normal-free": lambda rng: thurstone.sample(rng.normal(size=5), rng.lognormal(0, 0.5, 5), 2000, rng),
        "mallows": lambda rng: mallows.sample(range(5), rng.uniform(0.3, 0.8), 2000, rng),
    }
    for source, sample in sources.items():
        profiles = (Profile.from_rankings(sample(np.random.default_rng(seed))) for seed in range(20))
        right = np.mean([count(profile, "model-comparison").details["best_model"] == source for profile in profiles])
        report.check(f"Model comparison, 2,000 ballots x 5 from {source}: share right", right, at_least=0.8)


SECTIONS = {section.__name__: section for section in (kemeny, limits, calibration, comparison)}

if __name__ == "__main__":
    figures = Report()
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name](figures)
    figures.finish()
