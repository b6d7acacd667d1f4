"""Draws from a utility model's posterior: the normal curve at its peak, corrected where that matters and can be afforded."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from tallying.engine.models.observations import Indices, Vector
from tallying.engine.models.peaks import Peak

SEED = 0
MOST_DRAWS, FEWEST_DRAWS = 40_000, 2_000
MOST_NUMBERS = 8_000_000
IMPORTANCE_WORK, HAMILTONIAN_WORK = 12_000_000, 50_000_000
ENOUGH_DRAWS = 1_000
# The normal curve is off by about a third of this, in standard deviations, where a utility is known this closely.
EXACT_SD, ROUGH_SD = 0.1, 0.6
ROUNDS, DISCARDED, LEAPS = 14, 4, 4
FEWEST_CHAINS, MOST_CHAINS = 100, 400


@dataclass(frozen=True)
class Draws:
    points: Vector  # parameters × draws, all of equal weight
    prior_sds: Vector  # by draw
    diagnostics: dict[str, Any]


def peak_shares(peaks: list[Peak]) -> Vector:
    return softmax([peak.log_evidence for peak in peaks]) if len(peaks) > 1 else np.ones(1)


def draw(peaks: list[Peak], ranks: Indices) -> Draws:
    """`ranks` gives each option its stream of random numbers, so that renaming options does not change the draws."""
    sampler = _Sampler(peaks, ranks)
    likelihood, widest = peaks[0].likelihood, _widest(peaks[0])
    wanted = min(max(MOST_DRAWS * 8 // likelihood.size, 2 * FEWEST_DRAWS), MOST_DRAWS, MOST_NUMBERS // likelihood.size)
    if widest > EXACT_SD and peaks[0].dense:
        if (affordable := min(wanted, int(IMPORTANCE_WORK / likelihood.work))) >= FEWEST_DRAWS:
            if (weighted := sampler.importance(affordable)).diagnostics["converged"]:
                return weighted
        if (chains := int(HAMILTONIAN_WORK / (likelihood.work * ROUNDS * LEAPS))) >= FEWEST_CHAINS:
            return sampler.hamiltonian(min(chains, MOST_CHAINS))
    return sampler.laplace(wanted, converged=widest <= ROUGH_SD)


def _widest(peak: Peak) -> float:
    """The standard deviation of the least known utility, about the mean of all."""
    if not peak.dense:
        return math.sqrt(peak.variances.max())
    gaps = peak.gap_variances
    return math.sqrt(max(gaps.mean(axis=1).max() - gaps.mean() / 2, 0))


class _Sampler:
    def __init__(self, peaks: list[Peak], ranks: Indices) -> None:
        self.peaks, self.size = peaks, peaks[0].likelihood.size
        self.streams = (ranks + np.arange(0, self.size, len(ranks))[:, None]).ravel()
        self.rng = np.random.default_rng(SEED)

    def laplace(self, draws: int, *, converged: bool) -> Draws:
        shared = self._share_out(draws)
        points = np.hstack([peak.spread(self._noise(pairs)) for peak, pairs in shared])
        diagnostics = {"sampler": "laplace", "draws": points.shape[1], "converged": converged}
        return Draws(points, self._prior_sds(shared), diagnostics)

    def importance(self, draws: int) -> Draws:
        """Proposes from Student's t, whose tails cover a posterior that the ballots bound on one side only."""
        shared, freedom = self._share_out(draws), 4 + 2 * self.size
        points, log_weights = [], []
        for peak, pairs in shared:
            noise = self._noise(pairs) / np.tile(np.sqrt(self.rng.chisquare(freedom, pairs) / freedom), 2)
            proposed = -(freedom + self.size) / 2 * np.log1p((noise**2).sum(axis=0) / freedom)
            points.append(peak.spread(noise))
            density = peak.log_density(points[-1], gradient=False)[0]
            log_weights.append(density + peak.log_volume - proposed - math.log(pairs))
        weights = softmax(np.concatenate(log_weights))
        effective = 1 / (weights @ weights)
        kept = np.searchsorted(np.cumsum(weights), (np.arange(len(weights)) + 0.5) / len(weights))
        diagnostics = {"sampler": "importance", "draws": len(kept), "effective_draws": round(effective)}
        diagnostics["converged"] = bool(effective >= ENOUGH_DRAWS)
        return Draws(np.hstack(points)[:, kept], self._prior_sds(shared)[kept], diagnostics)

    def hamiltonian(self, chains: int) -> Draws:
        """Many short chains that start from the normal curve, for posteriors with too many dimensions to reweight."""
        shared = self._share_out(chains)
        runs = [self._chains(peak, pairs) for peak, pairs in shared]
        points = np.concatenate([visited for visited, _ in runs], axis=2)
        acceptance = sum(accepted for _, accepted in runs) / (len(points) * points.shape[2])
        # R-hat. A chain that has not forgotten its start differs from the others by more than it moves.
        within = points.var(axis=0, ddof=1).mean(axis=1)
        r_hat = float(np.sqrt(points.var(axis=(0, 2)) / np.maximum(within, 1e-300)).max())
        diagnostics = {"sampler": "hamiltonian", "draws": len(points) * points.shape[2]}
        diagnostics |= {"acceptance": round(acceptance, 3), "r_hat": round(r_hat, 3), "converged": r_hat < 1.3}
        return Draws(np.hstack(list(points)), np.tile(self._prior_sds(shared), len(points)), diagnostics)

    def _chains(self, peak: Peak, pairs: int) -> tuple[Vector, int]:
        """Rounds × parameters × chains, and how many of those moves were accepted."""
        position = self._noise(pairs)
        density, slope = peak.log_density(peak.spread(position))
        visited, accepted, stride = [], 0, 0.4
        for turn in range(ROUNDS):
            momentum = self.rng.standard_normal(position.shape)[self.streams]
            steps = stride * self.rng.uniform(0.6, 1.2, 2 * pairs)
            energy = (momentum**2).sum(axis=0) / 2 - density
            ahead, push = position, slope
            for leap in range(LEAPS):
                momentum = momentum + steps * (peak.root.T @ push) / (1 if leap else 2)
                ahead = np.clip(ahead + steps * momentum, -50, 50)
                reached, push = peak.log_density(peak.spread(ahead))
            momentum = momentum + steps * (peak.root.T @ push) / 2
            moves = (momentum**2).sum(axis=0) / 2 - reached - energy < self.rng.exponential(size=2 * pairs)
            position, slope = np.where(moves, ahead, position), np.where(moves, push, slope)
            density = np.where(moves, reached, density)
            if turn < DISCARDED:
                stride *= min(1, 0.4 + 0.8 * moves.mean())
            else:
                visited.append(peak.spread(position))
                accepted += int(moves.sum())
        return np.array(visited), accepted

    def _share_out(self, draws: int) -> list[tuple[Peak, int]]:
        """How many mirrored pairs of draws each peak gets."""
        pairs = np.round(peak_shares(self.peaks) * draws / 2).astype(int)
        return [(peak, int(each)) for peak, each in zip(self.peaks, pairs, strict=True) if each]

    def _noise(self, pairs: int) -> Vector:
        half = self.rng.standard_normal((self.size, pairs))[self.streams]
        return np.hstack([half, -half])

    @staticmethod
    def _prior_sds(shared: list[tuple[Peak, int]]) -> Vector:
        return np.repeat([peak.prior_sd for peak, _ in shared], [2 * pairs for _, pairs in shared])
