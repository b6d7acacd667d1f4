"""Draws from a utility model's posterior: Laplace's approximation, corrected where needed and affordable."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from tallying.engine.arrays import Floats, Indices
from tallying.engine.models.modes import Mode

SEED = 0
MOST_DRAWS, FEWEST_DRAWS = 40_000, 2_000
MOST_NUMBERS = 8_000_000
IMPORTANCE_WORK, HAMILTONIAN_WORK = 12_000_000, 50_000_000
ENOUGH_DRAWS, ATTEMPTS = 1_000, 3
# The normal curve's skew shrinks with a utility's standard deviation: negligible at the first, felt at the last.
EXACT_SD, ROUGH_SD = 0.1, 0.6
ROUNDS, DISCARDED, LEAPS = 14, 4, 4
FEWEST_CHAINS, MOST_CHAINS = 100, 400
FIRST_STRIDE, FARTHEST, MAX_R_HAT = 0.4, 50, 1.3
CONTENDING_SDS = 3


@dataclass(frozen=True)
class Draws:
    points: Floats  # parameters × draws, all of equal weight
    prior_sds: Floats  # by draw
    diagnostics: dict[str, Any]


def mode_shares(modes: list[Mode]) -> Floats:
    """The posterior's share at each mode, in proportion to its evidence."""
    return softmax([mode.log_evidence for mode in modes]) if len(modes) > 1 else np.ones(1)


def draw(modes: list[Mode], ranks: Indices, most: int = MOST_DRAWS) -> Draws:
    """Seeded draws, by the first of three samplers that suffices within its `_WORK`; if none does, not `converged`.

    `ranks` gives each option its stream of random numbers, so that renaming options does not change the draws.
    """
    sampler = _Sampler(modes, ranks)
    likelihood, errors = modes[0].likelihood, _errors(modes[0])
    wanted = min(max(MOST_DRAWS * 8 // likelihood.size, 2 * FEWEST_DRAWS), most, MOST_NUMBERS // likelihood.size)
    if errors.max() > EXACT_SD and modes[0].dense:
        affordable = min(wanted, int(IMPORTANCE_WORK / likelihood.work))
        if affordable >= FEWEST_DRAWS and (weighted := sampler.importance(affordable)).diagnostics["converged"]:
            return weighted
        if (chains := int(HAMILTONIAN_WORK / (likelihood.work * ROUNDS * LEAPS))) >= FEWEST_CHAINS:
            return sampler.hamiltonian(min(chains, MOST_CHAINS))
    utilities = modes[0].point[: likelihood.options]
    contenders = utilities + CONTENDING_SDS * errors >= utilities.max()
    return sampler.laplace(wanted, converged=bool(errors[contenders].max() <= ROUGH_SD))


def resampled(points: Floats, prior_sds: Floats, weights: Floats) -> Draws:
    """Weighted draws as equal ones. They have `converged` if they are worth ENOUGH_DRAWS independent ones."""
    effective = 1 / float(weights @ weights)
    kept = np.searchsorted(np.cumsum(weights), (np.arange(len(weights)) + 0.5) / len(weights))
    diagnostics: dict[str, Any] = {"sampler": "importance", "draws": len(kept), "effective_draws": round(effective)}
    return Draws(points.take(kept, axis=1), prior_sds[kept], diagnostics | {"converged": effective >= ENOUGH_DRAWS})


def _errors(mode: Mode) -> Floats:
    """The standard deviation of each utility, about the better known ones."""
    if not mode.dense:
        return np.sqrt(mode.variances)
    return np.sqrt(np.sort(mode.gap_variances, axis=1)[:, mode.likelihood.options // 2] / 1.5)


class _Sampler:
    def __init__(self, modes: list[Mode], ranks: Indices) -> None:
        self.modes, self.size = modes, modes[0].likelihood.size
        self.streams = (ranks + np.arange(0, self.size, len(ranks))[:, None]).ravel()
        self.rng = np.random.default_rng(SEED)

    def laplace(self, draws: int, *, converged: bool) -> Draws:
        shared = self._share_out(draws)
        points = np.hstack([mode.spread(self._noise(pairs)) for mode, pairs in shared])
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
        return resampled(points, self._prior_sds(shared), weights)

    def _propose(self, shared: list[tuple[Mode, int]], centre: Floats, shape: Floats) -> tuple[Floats, Floats, Floats]:
        """Noise, points and weights. The tails of Student's t cover a posterior that is bounded on one side only."""
        freedom = 4 + 2 * self.size
        noises, points, log_weights = [], [], []
        for mode, pairs in shared:
            plain = self._noise(pairs) / np.tile(np.sqrt(self.rng.chisquare(freedom, pairs) / freedom), 2)
            proposed = -(freedom + self.size) / 2 * np.log1p((plain**2).sum(axis=0) / freedom)
            noises.append(centre + shape @ plain)
            points.append(mode.spread(noises[-1]))
            density = mode.log_density(points[-1], with_gradient=False)[0]
            log_weights.append(density + mode.log_volume - proposed - math.log(pairs))
        return np.hstack(noises), np.hstack(points), softmax(np.concatenate(log_weights))

    def hamiltonian(self, chains: int) -> Draws:
        """Hamiltonian Monte Carlo (Neal, 2011) in many short chains, for too many dimensions to reweight."""
        shared = self._share_out(chains)
        runs = [self._chains(mode, pairs) for mode, pairs in shared]
        points = np.concatenate([visited for visited, _ in runs], axis=2)
        acceptance = sum(accepted for _, accepted in runs) / (len(points) * points.shape[2])
        # Gelman and Rubin's R-hat: a chain that recalls its start differs from the others by more than it moves.
        within = points.var(axis=0, ddof=1).mean(axis=1)
        r_hat = float(np.sqrt(points.var(axis=(0, 2)) / np.maximum(within, 1e-300)).max())
        diagnostics = {"sampler": "hamiltonian", "draws": len(points) * points.shape[2]}
        diagnostics |= {"acceptance": round(acceptance, 3), "r_hat": round(r_hat, 3), "converged": r_hat < MAX_R_HAT}
        return Draws(np.hstack(list(points)), np.tile(self._prior_sds(shared), len(points)), diagnostics)

    def _chains(self, mode: Mode, pairs: int) -> tuple[Floats, int]:
        """Rounds × parameters × chains, and how many of those moves were accepted."""
        position, density, gradient = self._starts(mode, pairs)
        visited, accepted, stride = [], 0, FIRST_STRIDE
        for turn in range(ROUNDS):
            momentum = self.rng.standard_normal(position.shape)[self.streams]
            steps = stride * self.rng.uniform(0.6, 1.2, 2 * pairs)
            energy = (momentum**2).sum(axis=0) / 2 - density
            ahead, push = position, gradient
            for leap in range(LEAPS):
                momentum = momentum + steps * (mode.root.T @ push) / (1 if leap else 2)
                ahead = np.clip(ahead + steps * momentum, -FARTHEST, FARTHEST)
                reached, push = mode.log_density(mode.spread(ahead))
            momentum = momentum + steps * (mode.root.T @ push) / 2
            moves = (momentum**2).sum(axis=0) / 2 - reached - energy < self.rng.exponential(size=2 * pairs)
            position, gradient = np.where(moves, ahead, position), np.where(moves, push, gradient)
            density = np.where(moves, reached, density)
            if turn < DISCARDED:
                stride *= min(1, 0.4 + 0.8 * moves.mean())
            else:
                visited.append(mode.spread(position))
                accepted += int(moves.sum())
        return np.array(visited), accepted

    def _starts(self, mode: Mode, pairs: int) -> tuple[Floats, Floats, Floats]:
        """Noise, density and gradient. A start that the ballots rule out never moves, so it is drawn inwards."""
        position = self._noise(pairs)
        highest = mode.log_density(mode.point[:, None], with_gradient=False)[0]
        floor = highest - 0.6 * self.size - 3 * math.sqrt(self.size)
        density, gradient = mode.log_density(mode.spread(position))
        while (stranded := density < floor).any():
            position[:, stranded] *= 0.7
            density[stranded], gradient[:, stranded] = mode.log_density(mode.spread(position[:, stranded]))
        return position, density, gradient

    def _share_out(self, draws: int) -> list[tuple[Mode, int]]:
        """How many mirrored pairs of draws each mode gets."""
        pairs = np.round(mode_shares(self.modes) * draws / 2).astype(int)
        return [(mode, int(each)) for mode, each in zip(self.modes, pairs, strict=True) if each]

    def _noise(self, pairs: int) -> Floats:
        half = self.rng.standard_normal((self.size, pairs))[self.streams]
        return np.hstack([half, -half])

    @staticmethod
    def _prior_sds(shared: list[tuple[Mode, int]]) -> Floats:
        return np.repeat([mode.prior_sd for mode, _ in shared], [2 * pairs for _, pairs in shared])
