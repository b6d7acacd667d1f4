"""Plackett-Luce and Bradley-Terry maximum likelihood, beside choix and evalica."""

from benchmarks.measure import Report, timed  # isort: skip

import choix
import evalica
import numpy as np

from tallying.engine import Profile, count
from tallying.engine.models.plackett_luce import sample


def ours(rankings, size, **settings):
    """From the array to the scores: building the profile is timed too."""
    options = [str(index) for index in range(size)]
    outcome = count(Profile.from_rankings(rankings, options, **settings), "plackett-luce", estimate="mle")
    return np.array([outcome.scores[key] for key in options])


def compare(report, name, mine, theirs, at_least):
    (our_seconds, our_weights), (their_seconds, their_weights) = timed(mine, 7), timed(theirs)
    report.check(f"{name}: our seconds", our_seconds)
    report.check(f"{name}: times as fast", their_seconds / our_seconds, at_least=at_least)
    difference = np.abs(our_weights - their_weights / their_weights.sum()).max()
    report.check(f"{name}: largest difference in a weight", difference, at_most=1e-6)


def rankings_against_choix(report, rng):
    rankings = sample(np.exp(rng.normal(size=10)), 5_000, rng)
    lists = rankings.tolist()
    compare(
        report, "5,000 x 10, choix", lambda: ours(rankings, 10), lambda: np.exp(choix.ilsr_rankings(10, lists)), 100
    )


def pairs_against_evalica(report, rng, size):
    strengths, first = rng.normal(size=size), rng.integers(size, size=200_000)
    second = (first + rng.integers(1, size, size=len(first))) % size
    first_wins = rng.logistic(size=len(first)) < strengths[first] - strengths[second]
    pairs = np.where(first_wins[:, None], np.column_stack([first, second]), np.column_stack([second, first]))
    winners, losers, results = *pairs.T.tolist(), [evalica.Winner.X] * len(pairs)

    def theirs():
        return evalica.bradley_terry(winners, losers, results).scores.sort_index().to_numpy()

    compare(report, f"200,000 pairs of {size:,}, evalica", lambda: ours(pairs, size, shape="pairs"), theirs, 2)


if __name__ == "__main__":
    report, rng = Report(), np.random.default_rng(0)
    rankings_against_choix(report, rng)
    pairs_against_evalica(report, rng, 100)
    pairs_against_evalica(report, rng, 2_000)
    report.finish()
