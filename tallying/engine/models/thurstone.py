"""Normal random utility: each voter draws a utility for each option from its own normal curve, and ranks by them.

The parameters are the means and, with free variances, the logarithms of the standard deviations, whose mean is zero.
See Thurstone (1927), and Azari Soufiani, Parkes and Xia, "Random utility theory for social choice" (2012).
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtr

from tallying.engine.arrays import Floats, Indices, sum_by
from tallying.engine.models.likelihood import Likelihood, Term, ranked_by
from tallying.engine.models.modes import Fit, maximum_likelihood
from tallying.engine.models.observations import PADDING, Observations, Rankings
from tallying.engine.models.order_integral import Chains, Curves, Tier
from tallying.engine.profile import Profile

REACH = 6.0  # standard deviations beyond each mean
MOST_NODES = 1_000
CHAIN_ENTRIES = 4_000
# Few ballots can drive a standard deviation to zero, so one that leaves this factor of the rest is penalised.
LOG_SD_LIMIT = math.log(5)
STIFFNESS = 10.0
RARE = 0.01
FINE = 8
MOST_CELLS = 150_000_000
MAX_LOG_SD, MAX_SCORE = 10, 1e3


def fit_mle(profile: Profile, variances: str = "equal", most_steps: int | None = None) -> Fit:
    """Means, and log deviations if `variances` is "free", by `maximum_likelihood`. A step costs entries × grid nodes.

    It is also not `finite` if a deviation passes LOG_SD_LIMIT. Free variances can give several maxima.
    """
    return maximum_likelihood(MODELS[variances](affordable(Observations.of(profile))), most_steps=most_steps)


def affordable(observed: Observations) -> Observations:
    """All the ballots or, past MOST_CELLS, a sample that counts as no more evidence than it is."""
    nodes = (2 * REACH + 2) / _spacing(observed)
    share = MOST_CELLS / max(nodes * sum(np.count_nonzero(part.tiers != PADDING) for part in observed.rankings), 1)
    return observed if share >= 1 else observed.sampled(share)


def sample(means: ArrayLike, sds: ArrayLike, ballots: int, rng: np.random.Generator) -> Indices:
    """Complete rankings, as ballots × places: a normal draw for each option, sorted. No `sds` may be negative."""
    return ranked_by(rng.normal(np.asarray(means), np.asarray(sds), (ballots, np.size(means))).T)


def order_probability(means: ArrayLike, sds: ArrayLike, tiers: Sequence[Sequence[int]]) -> float:
    """The chance that a voter puts these options, by index, in two or more tiers. One integral for each option."""
    centres, spreads = (np.asarray(each, np.float64)[:, None] for each in (means, sds))
    grid = _Grid(centres, spreads, 0.05 / len(centres), 10 * MOST_NODES)
    return math.exp(grid.integrate(Chains([list(map(tuple, tiers))], len(centres)), None)[0][0, 0])


class EqualVariances(Likelihood):
    """Thurstone's Case V: every standard deviation is 1."""

    fineness = 1

    def refined(self) -> Self:
        finer = self.on(self.observed)
        finer.fineness, finer._chains = FINE, self._chains
        return finer

    def sds(self, points: Floats) -> Floats:
        return np.ones(points.shape)

    def _in_parameters(self, by_mean: Floats, by_log_sd: Floats) -> Floats:
        return by_mean

    @cached_property
    def _chains(self) -> list[tuple[Indices, Floats, Chains]]:
        """Sorted, so that ballots that begin alike are integrated together."""
        ballots = sorted(ballot for part in self.observed.rankings for ballot in _as_tiers(part, self.options))
        batches = np.cumsum([len(tiers) for tiers, _, _ in ballots]) // CHAIN_ENTRIES
        found = []
        for _, batch in groupby(zip(batches, ballots, strict=True), lambda pair: pair[0]):
            tiers, rows, evidence = zip(*(ballot for _, ballot in batch), strict=True)
            found.append((np.array(rows), np.array(evidence), Chains(tiers, self.options)))
        return found

    @cached_property
    def _spacing(self) -> float:
        return _spacing(self.observed) / self.fineness

    @cached_property
    def work(self) -> float:
        curves = sum(chains.curves for _, _, chains in self._chains)
        nodes = (2 * REACH + 2) / self._spacing * self.size / self.options
        integrals = nodes * (curves / 2 + 3 * self.options) if curves else 0
        return self.size + 3 * len(self.observed.pairs.rows) + integrals

    def terms(self, points: Floats, *, with_gradient: bool) -> Iterator[Term]:
        means, sds = points[: self.options], self.sds(points)
        if len(self.observed.pairs.rows):
            yield self._pair_term(means, sds, with_gradient=with_gradient)
        if self._chains:
            grid = _Grid(means, sds, self._spacing, MOST_NODES * self.fineness)
            for rows, evidence, chains in self._chains:
                logs, gradients = grid.integrate(chains, evidence if with_gradient else None)
                yield rows, evidence, logs, self._in_parameters(*gradients) if gradients else 0.0

    def _pair_term(self, means: Floats, sds: Floats, *, with_gradient: bool) -> Term:
        rows, evidence, winners, losers = self.observed.pairs
        spreads = np.hypot(sds[winners], sds[losers])
        leads = (means[winners] - means[losers]) / spreads
        logs = log_ndtr(leads)
        if not with_gradient:
            return rows, evidence, logs, 0.0
        pulls = evidence[:, None] * np.exp(-(leads**2) / 2 - logs) / (math.sqrt(2 * math.pi) * spreads)
        by_mean = sum_by(winners, pulls, self.options) - sum_by(losers, pulls, self.options)
        narrowing = sum(sum_by(side, pulls * leads / spreads, self.options) for side in (winners, losers))
        return rows, evidence, logs, self._in_parameters(by_mean, -narrowing * sds**2)

    def curvature(self, point: Floats) -> Floats:
        return np.resize(self.observed.appearances / 2 + 1, self.size)

    def chances(self, points: Floats) -> Floats:
        means, sds = points[: self.options], self.sds(points)
        return np.array([ndtr((a - means) / np.hypot(sd, sds)).mean(axis=1) for a, sd in zip(means, sds, strict=True)])

    def voters(self, points: Floats, rng: np.random.Generator) -> Floats:
        return rng.normal(points[: self.options], self.sds(points))


class FreeVariances(EqualVariances):
    def __init__(self, observed: Observations) -> None:
        super().__init__(observed)
        self.size = 2 * self.options
        # Were rare options to set the unit, all that is known well would swing with what is hardly known.
        common = observed.appearances >= RARE * observed.appearances.max()
        self.unit = common / common.sum()

    def on(self, observed: Observations) -> Self:
        other = super().on(observed)
        other.unit = self.unit
        return other

    def sds(self, points: Floats) -> Floats:
        return np.exp(self._log_sds(points))

    def _log_sds(self, points: Floats) -> Floats:
        logs = points[self.options :]
        return np.clip(logs - self.unit @ logs, -MAX_LOG_SD, MAX_LOG_SD)

    def _in_parameters(self, by_mean: Floats, by_log_sd: Floats) -> Floats:
        return np.vstack([by_mean, by_log_sd - np.outer(self.unit, by_log_sd.sum(axis=0))])

    def penalty(self, points: Floats) -> tuple[Floats, Floats]:
        logs = self._log_sds(points)
        excess = logs - np.clip(logs, -LOG_SD_LIMIT, LOG_SD_LIMIT)
        stiffness = STIFFNESS * max(self.observed.ballots, 1)
        gradients = self._in_parameters(np.zeros(logs.shape), -3 * stiffness * excess * np.abs(excess))
        return -stiffness * (np.abs(excess) ** 3).sum(axis=0), gradients


MODELS = {"equal": EqualVariances, "free": FreeVariances}


class _Grid:
    """Evenly spaced utilities, high to low, for each point. Every other node makes a second, coarser grid."""

    def __init__(self, means: Floats, sds: Floats, spacing: float, most_nodes: int) -> None:
        high, low = (means + REACH * sds).max(axis=0), (means - REACH * sds).min(axis=0)
        # The gap follows the parameters smoothly. Were it to jump with the number of nodes, a fit could not end.
        gaps = spacing * np.minimum(2 * sds.min(axis=0), np.median(sds, axis=0))
        steps = 2 * math.ceil(min(np.median((high - low) / gaps) + 1, most_nodes) / 2)
        self.sds, gaps = sds, np.maximum(gaps, (high - low) / steps)
        # The limits are met only by a sampler's wildest proposals, which must come out unlikely and not as NaN.
        utilities = high - np.arange(steps + 1)[:, None] * gaps
        self.scores = np.clip((utilities - means[:, None]) / sds[:, None], -MAX_SCORE, MAX_SCORE)
        self.fine = Curves.at(self.scores, np.log(np.minimum(gaps / sds, 1))[:, None])
        self.coarse = Curves(self.fine.density[:, ::2] + math.log(2), self.fine.below[:, ::2], self.fine.above[:, ::2])
        self.heights = -(self.scores**2 + math.log(2 * math.pi)) / 2

    def integrate(self, chains: Chains, evidence: Floats | None) -> tuple[Floats, tuple[Floats, Floats] | None]:
        """Log-chances, and gradients in the means and log-sds. Richardson's step cancels the trapezoid's error."""
        fine, fine_gradients = chains.integrate(self.fine, evidence)
        coarse, coarse_gradients = chains.integrate(self.coarse, evidence)
        logs = np.minimum((4 * fine - coarse) / 3, 0)
        if fine_gradients is None or coarse_gradients is None:
            return logs, None
        for gradient, correction in zip(fine_gradients, coarse_gradients, strict=True):
            gradient *= 4 / 3
            gradient[:, ::2] -= correction / 3
        density, below, above = fine_gradients
        by_score = below * np.exp(self.heights - self.fine.below) - above * np.exp(self.heights - self.fine.above)
        by_score -= density * self.scores
        return logs, (-by_score.sum(axis=1) / self.sds, -(by_score * self.scores + density).sum(axis=1))


def _spacing(observed: Observations) -> float:
    """In standard deviations. The longer the ranking, the closer its neighbours lie."""
    return min(0.2, 1.2 / max((part.items.shape[1] for part in observed.rankings), default=2))


def _as_tiers(part: Rankings, options: int) -> Iterator[tuple[list[Tier], int, float]]:
    every = frozenset(range(options))
    for row, evidence, items, marks in zip(
        *(column.tolist() for column in (part.rows, part.evidence, part.items, part.tiers)), strict=True
    ):
        groups = groupby(zip(marks, items, strict=True), lambda entry: entry[0])
        tiers = [tuple(sorted(item for _, item in group)) for mark, group in groups if mark != PADDING]
        yield [*tiers, tuple(sorted(every.difference(items)))] if part.above_rest else tiers, row, evidence
