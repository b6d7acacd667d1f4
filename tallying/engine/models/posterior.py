"""Draws from a utility model's posterior: the normal curve at its peak, corrected where needed and affordable."""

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
ENOUGH_DRAWS, ATTEMPTS = 1_000, 3
# The normal curve's skew shrinks with a utility's standard deviation: negligible at the first, felt at the last.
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
    likelihood, errors = peaks[0].likelihood, _errors(peaks[0])
    wanted = min(max(MOST_DRAWS * 8 // likelihood.size, 2 * FEWEST_DRAWS), MOST_DRAWS, MOST_NUMBERS // likelihood.size)
    if errors.max() > EXACT_SD and peaks[0].dense:
        affordable = min(wanted, int(IMPORTANCE_WORK / likelihood.work))
        if affordable >= FEWEST_DRAWS and (weighted := sampler.importance(affordable)).diagnostics["converged"]:
            return weighted
        if (chains := int(HAMILTONIAN_WORK / (likelihood.work * ROUNDS * LEAPS))) >= FEWEST_CHAINS:
            return sampler.hamiltonian(min(chains, MOST_CHAINS))
    utilities = peaks[0].point[: likelihood.options]
    contenders = utilities + 3 * errors >= utilities.max()
    return sampler.laplace(wanted, converged=bool(errors[contenders].max() <= ROUGH_SD))


def _errors(peak: Peak) -> Vector:
    """The standard deviation of each utility, about the better known ones."""
    if not peak.dense:
        return np.sqrt(peak.variances)
    return np.sqrt(np.sort(peak.gap_variances, axis=1)[:, peak.likelihood.options // 2] / 1.5)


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
        """Where the first proposals fit badly, tries again with the mean and spread that they found."""
        shared = self._share_out(draws)
        centre, shape = np.zeros((self.size, 1)), np.eye(self.size)
        for _ in range(ATTEMPTS):
            noise, points, weights = self._propose(shared, centre, shape)
            effective = 1 / float(weights @ weights)
            if not self.size / 2 < effective < len(weights) / 3:
                break
            centre = noise @ weights[:, None]
            trust = effective / (effective + self.size**2)
            covariance = trust * (noise - centre) * weights @ (noise - centre).T + (1 - trust) * shape @ shape
            variances, axes = np.linalg.eigh(covariance)
            shape = axes * np.sqrt(variances) @ axes.T
        kept = np.searchsorted(np.cumsum(weights), (np.arange(len(weights)) + 0.5) / len(weights))
        diagnostics: dict[str, Any] = {"sampler": "importance", "draws": len(kept), "effective_draws": round(effective)}
        diagnostics["converged"] = bool(effective >= ENOUGH_DRAWS)
        return Draws(points[:, kept], self._prior_sds(shared)[kept], diagnostics)

    def _propose(self, shared: list[tuple[Peak, int]], centre: Vector, shape: Vector) -> tuple[Vector, Vector, Vector]:
        """Noise, points and weights. The tails of Student's t cover a posterior that is bounded on one side only."""
        freedom = 4 + 2 * self.size
        noises, points, log_weights = [], [], []
        for peak, pairs in shared:
            plain = self._noise(pairs) / np.tile(np.sqrt(self.rng.chisquare(freedom, pairs) / freedom), 2)
            proposed = -(freedom + self.size) / 2 * np.log1p((plain**2).sum(axis=0) / freedom)
            noises.append(centre + shape @ plain)
            points.append(peak.spread(noises[-1]))
            density = peak.log_density(points[-1], gradient=False)[0]
            log_weights.append(density + peak.log_volume - proposed - math.log(pairs))
        return np.hstack(noises), np.hstack(points), softmax(np.concatenate(log_weights))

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
        position, density, slope = self._starts(peak, pairs)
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

    def _starts(self, peak: Peak, pairs: int) -> tuple[Vector, Vector, Vector]:
        """Noise, density and slope. A start that the ballots rule out would never move, so it is drawn inwards."""
        position = self._noise(pairs)
        floor = peak.log_density(peak.point[:, None], gradient=False)[0] - 0.6 * self.size - 3 * math.sqrt(self.size)
        density, slope = peak.log_density(peak.spread(position))
        while (stranded := density < floor).any():
            position[:, stranded] *= 0.7
            density[stranded], slope[:, stranded] = peak.log_density(peak.spread(position[:, stranded]))
        return position, density, slope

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
