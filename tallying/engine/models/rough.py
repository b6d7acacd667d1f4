"""Few draws from a small model's posterior, at the cost of one fit. For the live results of a survey."""

from functools import cache

import numpy as np
from scipy.special import gammaincinv, ndtri

from tallying.engine.arrays import Floats, normalised
from tallying.engine.models.likelihood import Likelihood
from tallying.engine.models.modes import LOG_SD_RANGE, Mode
from tallying.engine.models.posterior import IMPORTANCE_WORK, Draws, resampled

DRAWS = 1_500
# Where those are not enough, as with very few or unanimous ballots, the usual sampler takes this many.
DRAWS_OTHERWISE = 6_000
MAX_OPTIONS = 20
LOG_SDS = np.linspace(*LOG_SD_RANGE, 91)
# The proposal is flatter than the normal curve suggests, since it must cover the posterior's tails.
FLATTENING = 0.7


def suits(likelihood: Likelihood) -> bool:
    return likelihood.size == likelihood.options <= MAX_OPTIONS and likelihood.work * DRAWS <= IMPORTANCE_WORK


def draw_roughly(mode: Mode, *, learns_sd: bool) -> Draws:
    """Importance sampling of the utilities together with `prior_sd`. With too few effective draws, not `converged`.

    Were the log-likelihood quadratic about the mode, the posterior would be normal for each `prior_sd`, and its
    evidence known. That is the proposal, so that no other `prior_sd` needs a fit. It costs DRAWS likelihoods.
    """
    gains, axes = mode.principal_axes
    curvatures = (gains[:, None] - 1) / mode.prior_sd**2
    pulls = (gains * (mode.point @ axes))[:, None] / mode.prior_sd**2
    log_sds = LOG_SDS if learns_sd else np.log([mode.prior_sd])
    priors = np.exp(-2 * log_sds)
    precisions = curvatures + priors
    log_volumes = -(np.log(precisions / priors).sum(axis=0) + log_sds**2) / 2
    log_proposed = FLATTENING * (log_volumes + (pulls**2 / precisions).sum(axis=0) / 2)

    uniform, noise, log_noise = _even_noise(len(gains))
    chosen = np.cumsum(normalised(log_proposed)).searchsorted(uniform)
    rotated = (pulls / precisions).take(chosen, axis=1) + noise * (precisions**-0.5).take(chosen, axis=1)
    points = axes @ rotated
    log_priors = (log_volumes - log_proposed)[chosen] - priors[chosen] * (rotated**2).sum(axis=0) / 2
    weights = normalised(mode.likelihood.evaluate(points, with_gradient=False)[0] + log_priors - log_noise)
    prior_sds = np.exp(log_sds)[chosen] if learns_sd else np.full(DRAWS, mode.prior_sd)
    return resampled(points, prior_sds, weights)


@cache
def _even_noise(size: int) -> tuple[Floats, Floats, Floats]:
    """Uniform numbers, draws of Student's t and their log-densities, spread more evenly than by chance.

    They are the multiples of the primes' square roots, modulo 1 (Richtmyer's sequence).
    """
    primes = [number for number in range(2, 100) if all(number % factor for factor in range(2, number))]
    uniform = np.sqrt(primes[: size + 2])[:, None] * np.arange(1, DRAWS + 1) % 1
    freedom = 4 + 2 * size
    noise = ndtri(uniform[2:]) / np.sqrt(2 * gammaincinv(freedom / 2, uniform[1]) / freedom)
    return uniform[0], noise, -(freedom + size) / 2 * np.log1p((noise**2).sum(axis=0) / freedom)
