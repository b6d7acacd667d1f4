"""The posterior's mode under a normal prior, Laplace's approximation there, and how wide the prior should be."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tallying.engine.arrays import Floats, Indices
from tallying.engine.models.likelihood import INFORMATION_WORK, Likelihood, ranked_by
from tallying.engine.models.observations import Observations
from tallying.engine.models.optimiser import VectorMap, optimise
from tallying.engine.profile import Profile

MAX_DENSE_PARAMETERS = 300
LOG_SD_RANGE = (-5.0, 4.0)
LOG_SDS = np.linspace(*LOG_SD_RANGE, 901)
# The prior on parameters that are not utilities: the logarithms of the options' own standard deviations.
SPREAD_SD = 0.5
FAINT_SD = 10.0
OPTIMISER_WORK = 1.5e8
MIXTURE_WORK = 2_000_000
NEGLIGIBLE = 6.0  # in log evidence
MOST_SD_UPDATES, LOG_SD_TOLERANCE = 20, 0.02
MOST_MODES_A_SIDE, WIDEST_SPACING = 12, 0.7
FEWEST_STEPS, MOST_STEPS = 100, 5_000
FIRST_STEPS, SLOW_STEPS, NEWTON_STEPS = 6, 30, 40  # between one scaling and the next


@dataclass(frozen=True, eq=False)
class Mode:
    """With more than MAX_DENSE_PARAMETERS, matrices are kept as their diagonals."""

    likelihood: Likelihood
    prior_sd: float
    point: Floats
    converged: bool
    nearby: Floats | None = None  # the information at a nearby point, where that is too costly to find again

    @property
    def dense(self) -> bool:
        return self.likelihood.size <= MAX_DENSE_PARAMETERS

    @cached_property
    def precision(self) -> Floats:
        return prior_precision(self.likelihood, self.prior_sd)

    @cached_property
    def _information(self) -> Floats:
        return self.likelihood.information(self.point) if self.nearby is None else self.nearby

    @cached_property
    def principal_axes(self) -> tuple[Floats, Floats]:
        """The posterior's precision as a multiple of the prior's, along each of its principal axes."""
        if not self.dense:
            return 1 + self.likelihood.curvature(self.point) / self.precision, np.ones(0)
        widths = self.precision**-0.5
        gains, axes = np.linalg.eigh(self._information * np.outer(widths, widths))
        return 1 + np.maximum(gains, 0), axes

    @cached_property
    def root(self) -> Floats:
        """A square root of the covariance that does not depend on which axes `eigh` picks among equals."""
        gains, axes = self.principal_axes
        if not self.dense:
            return (gains * self.precision) ** -0.5
        return self.precision[:, None] ** -0.5 * (axes * gains**-0.5) @ axes.T

    @cached_property
    def variances(self) -> Floats:
        return (self.root**2).sum(axis=1) if self.dense else self.root**2

    @cached_property
    def gap_variances(self) -> Floats:
        """[a, b]: the variance of the difference between two utilities. Only for a dense mode."""
        root = self.root[: self.likelihood.options]
        covariance = (root - root.mean(axis=0)) @ (root - root.mean(axis=0)).T
        return np.maximum(covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance, 0)

    @property
    def learned(self) -> Floats:
        """By option: how much of the prior's variance the ballots have removed."""
        return np.maximum(1 - self.variances * self.precision, 0)[: self.likelihood.options]

    @cached_property
    def log_volume(self) -> float:
        """The prior density of this `prior_sd`, times the share of the prior's volume that the normal curve fills."""
        return float(-np.log(self.principal_axes[0]).sum() - math.log(self.prior_sd) ** 2) / 2

    @cached_property
    def log_evidence(self) -> float:
        """Laplace's approximation to the posterior of log `prior_sd`."""
        return float(self.log_density(self.point[:, None], with_gradient=False)[0][0]) + self.log_volume

    def log_density(self, points: Floats, *, with_gradient: bool = True) -> tuple[Floats, Floats]:
        values, gradients = self.likelihood.evaluate(points, with_gradient=with_gradient)
        return values - self.precision @ points**2 / 2, gradients - self.precision[:, None] * points

    def spread(self, noise: Floats) -> Floats:
        """Standard normal noise, parameters × points, as points from the normal curve."""
        return self.point[:, None] + (self.root @ noise if self.dense else self.root[:, None] * noise)

    def moved(self, prior_sd: float) -> "Mode":
        """The mode under another prior, found from this one."""
        start = self.point.copy()
        start[: self.likelihood.options] *= min(prior_sd / self.prior_sd, 1) ** (1 - self.learned.mean())
        precision = prior_precision(self.likelihood, prior_sd)
        point, converged = _maximise(self.likelihood, precision, start, self.times_covariance if self.dense else None)
        costly = self.dense and self.likelihood.size * self.likelihood.work > INFORMATION_WORK
        nearby = self._information if costly and np.abs(point - self.point).max() < 0.5 else None
        return Mode(self.likelihood, prior_sd, point, converged, nearby)

    def times_covariance(self, gradient: Floats) -> Floats:
        return self.root @ (gradient @ self.root)


@dataclass(frozen=True, eq=False)
class Fit:
    """The maximum-likelihood estimate. Where none is `finite`, the estimate under a faint prior."""

    likelihood: Likelihood
    point: Floats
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

    def log_likelihoods(self, profile: Profile) -> Floats:
        """The log-probability of one ballot of each row, over the same options."""
        observed = Observations.by_row(profile, self.options, np.ones(len(profile)))
        logs = np.zeros(len(profile))
        for rows, shares, values, _ in self.likelihood.on(observed).refined().ballot_terms(self.point):
            logs += np.bincount(rows, shares * values[:, 0], len(profile))
        return logs

    def sample(self, ballots: int, rng: np.random.Generator) -> Indices:
        """Complete rankings, as ballots × places, of indices into `options`."""
        return ranked_by(self.likelihood.voters(np.tile(self.point[:, None], ballots), rng))


def prior_precision(likelihood: Likelihood, prior_sd: float) -> Floats:
    """1 / variance of each parameter's normal prior: `prior_sd` for the utilities, and SPREAD_SD for the rest."""
    return np.where(np.arange(likelihood.size) < likelihood.options, prior_sd, SPREAD_SD) ** -2.0


def maximum_likelihood(likelihood: Likelihood, start: Floats | None = None, most_steps: int | None = None) -> Fit:
    """The likeliest parameters, for at most `most_steps` steps of about a gradient each; if cut short, not `converged`.

    None are `finite` unless every option beats every other, directly or through others (Ford, 1957).
    """
    finite = not likelihood.observed.groups.any()
    precision = np.zeros(likelihood.size) if finite else prior_precision(likelihood, FAINT_SD)
    point, converged = _maximise(likelihood, precision, *_pilot_fit(likelihood, FAINT_SD, start), most_steps)
    return Fit(likelihood, point, finite and not likelihood.penalty(point[:, None])[0].any(), converged)


def find_mode(likelihood: Likelihood, prior_sd: float | None, start: Floats | None = None) -> Mode:
    """The posterior's mode. Without a `prior_sd`, learns one by the evidence (MacKay, "Bayesian interpolation", 1992).

    Each trial costs a fit and a Hessian. The prior ensures that a mode exists; a fit cut short is not `converged`.
    """
    first_sd = prior_sd or 1.0
    precision = prior_precision(likelihood, first_sd)
    mode = Mode(likelihood, first_sd, *_maximise(likelihood, precision, *_pilot_fit(likelihood, first_sd, start)))
    if prior_sd is not None:
        return mode
    low, high = LOG_SD_RANGE
    for _ in range(MOST_SD_UPDATES):
        now = math.log(mode.prior_sd)
        wanted = likeliest_log_sd((mode.point[: likelihood.options] ** 2).sum(), mode.learned.sum(), LOG_SDS)
        if abs(wanted - now) < LOG_SD_TOLERANCE:
            break
        low, high = (now, high) if wanted > now else (low, now)
        mode = mode.moved(math.exp(wanted if low < wanted < high else (low + high) / 2))
    return mode


def mode_near(likelihood: Likelihood, prior_sd: float, start: Floats | None) -> Mode:
    """The mode under this prior, for a model so small that a Hessian at the start costs less than it saves."""
    guess = Mode(likelihood, prior_sd, np.zeros(likelihood.size) if start is None else start, converged=False)
    return Mode(likelihood, prior_sd, *_maximise(likelihood, guess.precision, start, guess.times_covariance))


def likeliest_log_sd(squares: float, learned: float, grid: Floats) -> float:
    """MacKay's update, with a normal prior on s = log `prior_sd`: solves squares · e^(−2s) = learned + s."""
    return float(np.interp(0, learned + grid - squares * np.exp(-2 * grid), grid))


def modes_around(centre: Mode) -> list[Mode]:
    """Modes at evenly spaced log `prior_sd`, as far as they matter, at a fit each. With many ballots, one will do."""
    likelihood = centre.likelihood
    if not centre.dense or likelihood.size * likelihood.work > MIXTURE_WORK:
        return [centre]
    spacing = min(WIDEST_SPACING, 1.2 / math.sqrt(1 + 2 * (centre.learned**2).sum()))
    modes = [centre]
    for factor in (math.exp(spacing), math.exp(-spacing)):
        mode = centre
        for _ in range(MOST_MODES_A_SIDE):
            if not LOG_SD_RANGE[0] < math.log(mode.prior_sd * factor) < LOG_SD_RANGE[1]:
                break
            mode = mode.moved(mode.prior_sd * factor)
            if mode.log_evidence < max(each.log_evidence for each in modes) - NEGLIGIBLE:
                break
            modes.append(mode)
    return modes


def _pilot_fit(likelihood: Likelihood, prior_sd: float, start: Floats | None) -> tuple[Floats | None, VectorMap | None]:
    """Where to start and how to scale steps, from a fit to a few ballots if going through all is slow."""
    if likelihood.size > MAX_DENSE_PARAMETERS or likelihood.work < MIXTURE_WORK:
        return start, None
    few = likelihood.abridged
    if few.size * few.work > 3 * likelihood.work:
        return start, None
    mode = Mode(few, prior_sd, *_maximise(few, prior_precision(few, prior_sd), start))
    return mode.point if start is None else start, mode.times_covariance


def _maximise(
    likelihood: Likelihood,
    precision: Floats,
    start: Floats | None,
    scale: VectorMap | None = None,
    most_steps: int | None = None,
) -> tuple[Floats, bool]:
    """Only differences within each kind of parameter matter, so the search keeps each kind's mean at zero."""

    def centred(vector: Floats) -> Floats:
        if likelihood.size == likelihood.options:
            return vector - vector.sum() / likelihood.options
        kinds = vector.reshape(-1, likelihood.options)
        return (kinds - kinds.sum(axis=1, keepdims=True) / likelihood.options).ravel()

    def gradient_at(point: Floats) -> Floats:
        return centred(likelihood.gradient(point) - precision * point)

    def scaled(by: VectorMap) -> VectorMap:
        return lambda gradient: centred(by(gradient))

    point = np.zeros(likelihood.size) if start is None else centred(start)
    steps = SLOW_STEPS if scale else FIRST_STEPS
    left = most_steps or int(min(max(OPTIMISER_WORK / likelihood.work, FEWEST_STEPS), MOST_STEPS))
    # The curvature far from the mode is a poor guide, so the search starts afresh, with a better one if it drags on.
    while True:
        scale = scale or _by_diagonal(likelihood, precision, point)
        point, converged = optimise(gradient_at, point, scaled(scale), min(steps, left))
        if converged or (left := left - steps) <= 0:
            return point, converged
        slow = steps >= SLOW_STEPS and likelihood.size <= MAX_DENSE_PARAMETERS
        scale, steps = (_by_information(likelihood, precision, point), NEWTON_STEPS) if slow else (None, steps * 5)


def _by_diagonal(likelihood: Likelihood, precision: Floats, point: Floats) -> VectorMap:
    diagonal = likelihood.curvature(point) + precision + 1e-12
    return lambda gradient: gradient / diagonal


def _by_information(likelihood: Likelihood, precision: Floats, point: Floats) -> VectorMap:
    """Newton's scaling, made to point uphill where the likelihood curves the wrong way."""
    curvatures, axes = np.linalg.eigh(likelihood.information(point) + np.diag(precision))
    curvatures = np.maximum(np.abs(curvatures), 1e-4)
    return lambda gradient: axes @ (gradient @ axes / curvatures)
