"""The likeliest utilities under a normal prior, the normal curve that fits there, and how wide the prior should be."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tallying.engine.models.ascent import climb
from tallying.engine.models.likelihood import INFORMATION_WORK, Likelihood, ranked_by
from tallying.engine.models.observations import Indices, Observations, Vector
from tallying.engine.profile import Profile

Scaling = Callable[[Vector], Vector]

MAX_DENSE_PARAMETERS = 300
LOG_SD_RANGE = (-5.0, 4.0)
# The prior on parameters that are not utilities: the logarithms of the options' own standard deviations.
SPREAD_SD = 0.5
FAINT_SD = 10.0
CLIMB_WORK = 1.5e8
MIXTURE_WORK = 2_000_000
NEGLIGIBLE = 6.0


@dataclass(frozen=True, eq=False)
class Peak:
    """With more than MAX_DENSE_PARAMETERS, matrices are kept as their diagonals."""

    likelihood: Likelihood
    prior_sd: float
    point: Vector
    converged: bool
    nearby: Vector | None = None  # the information at a nearby point, where that is too dear to find again

    @property
    def dense(self) -> bool:
        return self.likelihood.size <= MAX_DENSE_PARAMETERS

    @cached_property
    def precision(self) -> Vector:
        return prior_precision(self.likelihood, self.prior_sd)

    @cached_property
    def _information(self) -> Vector:
        return self.likelihood.information(self.point) if self.nearby is None else self.nearby

    @cached_property
    def _axes(self) -> tuple[Vector, Vector]:
        """The posterior's precision as a multiple of the prior's, along each of its principal axes."""
        if not self.dense:
            return 1 + self.likelihood.curvature(self.point) / self.precision, np.ones(0)
        widths = self.precision**-0.5
        gains, axes = np.linalg.eigh(self._information * np.outer(widths, widths))
        return 1 + np.maximum(gains, 0), axes

    @cached_property
    def root(self) -> Vector:
        """A square root of the covariance that does not depend on which axes `eigh` picks among equals."""
        gains, axes = self._axes
        if not self.dense:
            return (gains * self.precision) ** -0.5
        return self.precision[:, None] ** -0.5 * (axes * gains**-0.5) @ axes.T

    @cached_property
    def variances(self) -> Vector:
        return (self.root**2).sum(axis=1) if self.dense else self.root**2

    @cached_property
    def gap_variances(self) -> Vector:
        """[a, b]: the variance of the difference between two utilities. Only for a dense peak."""
        root = self.root[: self.likelihood.options]
        covariance = (root - root.mean(axis=0)) @ (root - root.mean(axis=0)).T
        return np.maximum(covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance, 0)

    @property
    def learned(self) -> Vector:
        """By option: how much of the prior's variance the ballots have removed."""
        return np.maximum(1 - self.variances * self.precision, 0)[: self.likelihood.options]

    @cached_property
    def log_volume(self) -> float:
        """The prior density of this `prior_sd`, times the share of the prior's volume that the normal curve fills."""
        return float(-np.log(self._axes[0]).sum() - math.log(self.prior_sd) ** 2) / 2

    @cached_property
    def log_evidence(self) -> float:
        """Laplace's approximation to the posterior of log `prior_sd`."""
        return float(self.log_density(self.point[:, None], gradient=False)[0][0]) + self.log_volume

    def log_density(self, points: Vector, *, gradient: bool = True) -> tuple[Vector, Vector]:
        values, slopes = self.likelihood.evaluate(points, gradient=gradient)
        return values - self.precision @ points**2 / 2, slopes - self.precision[:, None] * points

    def spread(self, noise: Vector) -> Vector:
        """Standard normal noise, parameters × points, as points from the normal curve."""
        return self.point[:, None] + (self.root @ noise if self.dense else self.root[:, None] * noise)

    def moved(self, prior_sd: float) -> "Peak":
        """The peak under another prior, found from this one."""
        start = self.point.copy()
        start[: self.likelihood.options] *= min(prior_sd / self.prior_sd, 1) ** (1 - self.learned.mean())
        precision = prior_precision(self.likelihood, prior_sd)
        point, converged = _top(self.likelihood, precision, start, self.times_covariance if self.dense else None)
        dear = self.dense and self.likelihood.size * self.likelihood.work > INFORMATION_WORK
        nearby = self._information if dear and np.abs(point - self.point).max() < 0.5 else None
        return Peak(self.likelihood, prior_sd, point, converged, nearby)

    def times_covariance(self, slope: Vector) -> Vector:
        return self.root @ (slope @ self.root)


@dataclass(frozen=True, eq=False)
class Fit:
    """The maximum-likelihood estimate. Where none is `finite`, the estimate under a faint prior."""

    likelihood: Likelihood
    point: Vector
    finite: bool
    converged: bool

    @property
    def options(self) -> tuple[str, ...]:
        """In the order of their keys, as the parameters are."""
        return self.likelihood.observed.options

    @property
    def parameters(self) -> int:
        """Each kind of parameter is free but for its mean."""
        return self.likelihood.size - self.likelihood.size // self.likelihood.options

    def log_likelihoods(self, profile: Profile) -> Vector:
        """The log-probability of one ballot of each row, over the same options."""
        observed = Observations.by_row(profile, self.options, np.ones(len(profile)))
        logs = np.zeros(len(profile))
        for rows, shares, values, _ in self.likelihood.on(observed).refined().ballot_terms(self.point):
            logs += np.bincount(rows, shares * values[:, 0], len(profile))
        return logs

    def sample(self, ballots: int, rng: np.random.Generator) -> Indices:
        """Complete rankings, as ballots × places, of indices into `options`."""
        return ranked_by(self.likelihood.voters(np.tile(self.point[:, None], ballots), rng))


def prior_precision(likelihood: Likelihood, prior_sd: float) -> Vector:
    return np.where(np.arange(likelihood.size) < likelihood.options, prior_sd, SPREAD_SD) ** -2.0


def maximum_likelihood(likelihood: Likelihood, start: Vector | None = None, most_steps: int | None = None) -> Fit:
    finite = not likelihood.observed.groups.any()
    precision = np.zeros(likelihood.size) if finite else prior_precision(likelihood, FAINT_SD)
    point, converged = _top(likelihood, precision, *_rehearsal(likelihood, FAINT_SD, start), most_steps)
    return Fit(likelihood, point, finite and not likelihood.restraint(point[:, None])[0].any(), converged)


def find_peak(likelihood: Likelihood, prior_sd: float | None, start: Vector | None = None) -> Peak:
    """Without a `prior_sd`, learns the one at which the utilities are as far apart as the prior expects."""
    first_sd = prior_sd or 1.0
    precision = prior_precision(likelihood, first_sd)
    peak = Peak(likelihood, first_sd, *_top(likelihood, precision, *_rehearsal(likelihood, first_sd, start)))
    if prior_sd is not None:
        return peak
    low, high = LOG_SD_RANGE
    for _ in range(20):
        now = math.log(peak.prior_sd)
        wanted = _wanted_log_sd(peak)
        if abs(wanted - now) < 0.02:
            break
        low, high = (now, high) if wanted > now else (low, now)
        peak = peak.moved(math.exp(wanted if low < wanted < high else (low + high) / 2))
    return peak


def _wanted_log_sd(peak: Peak) -> float:
    """MacKay's update, with the prior on log `prior_sd`: the s at which |utilities|² e^(−2s) = learned + s."""
    squares, learned = (peak.point[: peak.likelihood.options] ** 2).sum(), peak.learned.sum()
    grid = np.linspace(*LOG_SD_RANGE, 901)
    return float(np.interp(0, learned + grid - squares * np.exp(-2 * grid), grid))


def peaks_around(centre: Peak) -> list[Peak]:
    """Peaks at evenly spaced log `prior_sd`, as far as they matter. With many ballots, one is as good as all."""
    likelihood = centre.likelihood
    if not centre.dense or likelihood.size * likelihood.work > MIXTURE_WORK:
        return [centre]
    spacing = min(0.7, 1.2 / math.sqrt(1 + 2 * (centre.learned**2).sum()))
    peaks = [centre]
    for factor in (math.exp(spacing), math.exp(-spacing)):
        peak = centre
        for _ in range(12):
            if not LOG_SD_RANGE[0] < math.log(peak.prior_sd * factor) < LOG_SD_RANGE[1]:
                break
            peak = peak.moved(peak.prior_sd * factor)
            if peak.log_evidence < max(each.log_evidence for each in peaks) - NEGLIGIBLE:
                break
            peaks.append(peak)
    return peaks


def _rehearsal(likelihood: Likelihood, prior_sd: float, start: Vector | None) -> tuple[Vector | None, Scaling | None]:
    """Where to start and how to scale steps, from a fit to a few ballots if going through all is slow."""
    if likelihood.size > MAX_DENSE_PARAMETERS or likelihood.work < MIXTURE_WORK:
        return start, None
    few = likelihood.abridged
    if few.size * few.work > 3 * likelihood.work:
        return start, None
    peak = Peak(few, prior_sd, *_top(few, prior_precision(few, prior_sd), start))
    return peak.point if start is None else start, peak.times_covariance


def _top(
    likelihood: Likelihood,
    precision: Vector,
    start: Vector | None,
    scale: Scaling | None = None,
    most_steps: int | None = None,
) -> tuple[Vector, bool]:
    """Only differences within each kind of parameter matter, so the climb keeps each kind's mean at zero."""

    def centred(vector: Vector) -> Vector:
        kinds = vector.reshape(-1, likelihood.options)
        return (kinds - kinds.sum(axis=1, keepdims=True) / likelihood.options).ravel()

    def slope_at(point: Vector) -> Vector:
        return centred(likelihood.evaluate(point[:, None])[1][:, 0] - precision * point)

    def scaled(by: Scaling) -> Scaling:
        return lambda slope: centred(by(slope))

    point, steps = np.zeros(likelihood.size) if start is None else centred(start), 30 if scale else 6
    left = most_steps or int(min(max(CLIMB_WORK / likelihood.work, 100), 5_000))
    # The curvature far from the top is a poor guide, so the climb starts afresh, with a better one if it drags on.
    while True:
        point, converged = climb(
            slope_at, point, scaled(scale or _by_diagonal(likelihood, precision, point)), min(steps, left)
        )
        if converged or (left := left - steps) <= 0:
            return point, converged
        slow = steps >= 30 and likelihood.size <= MAX_DENSE_PARAMETERS
        scale, steps = (_by_information(likelihood, precision, point), 40) if slow else (None, steps * 5)


def _by_diagonal(likelihood: Likelihood, precision: Vector, point: Vector) -> Scaling:
    diagonal = likelihood.curvature(point) + precision + 1e-12
    return lambda slope: slope / diagonal


def _by_information(likelihood: Likelihood, precision: Vector, point: Vector) -> Scaling:
    """Newton's scaling, made to point uphill where the likelihood curves the wrong way."""
    bends, axes = np.linalg.eigh(likelihood.information(point) + np.diag(precision))
    bends = np.maximum(np.abs(bends), 1e-4)
    return lambda slope: axes @ (slope @ axes / bends)
