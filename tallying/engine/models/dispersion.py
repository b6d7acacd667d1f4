"""What Mallows' and Condorcet's models share: a voter gets a pair wrong with odds φ, the dispersion.

The code works in the rate θ = −log φ, in which log-likelihoods are linear in the number of errors.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from tallying.engine.arrays import Floats
from tallying.engine.profile import Profile
from tallying.engine.settings import Setting, number
from tallying.engine.totals import Totals
from wording.language import gettext_noop

Curve = Callable[[Floats], Floats]

NODES = 24
GRID = 129
ROOT_RANGE, TOLERANCE = (1e-9, 1 - 1e-12), 1e-10
# A chance this far below the greatest, in logs, is lost in the sixth decimal with a wide margin.
NEGLIGIBLE = 25.0

DISPERSION = Setting(
    "dispersion",
    gettext_noop(
        "The odds φ that a voter gets a pair wrong, above 0 and below 1. Leave it empty to learn it from the ballots."
    ),
    parse=number(1e-6, 0.999999),
)
ESTIMATE = Setting(
    "estimate",
    gettext_noop(
        "posterior weighs every possible truth; map takes the most probable, "
        "and mle the one that best fits the ballots."
    ),
    "posterior",
    choices=("posterior", "map", "mle"),
)


class Posterior(NamedTuple):
    places: Floats  # [option, k]: exactly k options are truly above it
    above: Floats  # [a, b]: a is truly above b
    next_first: Floats  # by option: a further voter prefers it to every other
    next_above: Floats  # [a, b]: a further voter prefers a to b
    dispersion: float  # the mean of φ


def effective_ballots(profile: Profile) -> float:
    """The evidence in the ballots that are not blank: their number, or less where voters' weights differ."""
    return float(profile.evidence[profile.ranked_lengths > 0].sum())


def evidence_wins(profile: Profile) -> Floats:
    """The pairwise matrix, with voter weights rescaled to the effective sample size."""
    return Totals.of(profile).pairwise * (profile.evidence.sum() / profile.votes.sum())


def quadrature(log_likelihood: Curve, dispersion: float | None, depth: float = NEGLIGIBLE) -> tuple[Floats, Floats]:
    """Rates, and the logs of their weights, for a sum that integrates over a uniform φ; or the one fixed rate.

    Gauss-Legendre nodes cover the range where `log_likelihood` is within `depth` of its maximum, however narrow.
    They are spaced in √φ, which smooths the fractional powers of φ that weights and draws bring.
    """
    if dispersion is not None:
        return -np.log([dispersion]), np.zeros(1)
    low, high = _bracket(log_likelihood, depth)
    nodes, weights = _legendre()
    roots = low + (high - low) * (nodes + 1) / 2
    return -2 * np.log(roots), np.log(weights * (high - low) * roots)


def likeliest_rate(log_likelihood: Curve, dispersion: float | None) -> float:
    """The fixed rate, or the best on ever finer grids. Ballots that all agree give the end of `ROOT_RANGE`."""
    if dispersion is not None:
        return -float(np.log(dispersion))
    return -2 * float(np.log(np.mean(_bracket(log_likelihood, TOLERANCE))))


def _bracket(log_likelihood: Curve, depth: float) -> tuple[float, float]:
    """Zooms in on the values of √φ that matter."""
    low, high = ROOT_RANGE
    while True:
        roots = np.linspace(low, high, GRID)
        heights = log_likelihood(-2 * np.log(roots))
        near = np.flatnonzero(heights >= heights.max() - depth)
        low, high = roots[max(near[0] - 1, 0)], roots[min(near[-1] + 1, GRID - 1)]
        # With many ballots, rounding can scatter a few equal heights from one end to the other.
        is_stuck = (low, high) == (roots[0], roots[-1])
        if len(near) > GRID // 4 or high - low < TOLERANCE or is_stuck:
            return low, high


@cache
def _legendre() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(NODES)
