"""Condorcet's model: the truth is a verdict on every pair, cycles allowed, and a voter errs on each with odds φ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from tallying.engine.models.dispersion import Floats, likeliest_rate, quadrature


@dataclass(frozen=True)
class Posterior:
    above: Floats  # [a, b]: a truly beats b
    places: Floats  # [option, k]: exactly k options truly beat it
    next_first: Floats  # by option: a further voter prefers it to each other one
    next_above: Floats  # [a, b]: a further voter prefers a to b
    dispersion: float  # the mean of φ


def posterior(wins: Floats, dispersion: float | None) -> Posterior:
    """Given φ the pairs are independent, so all that remains is one integral."""
    margins, size = wins - wins.T, len(wins)
    gaps, repeats = np.unique(np.abs(margins[np.triu_indices(size, 1)]), return_counts=True)

    def log_evidence(rates: Floats) -> Floats:
        return _log_likelihood(wins, rates) + np.log1p(np.exp(-np.outer(rates, gaps))) @ repeats

    rates, log_weights = quadrature(log_evidence, dispersion)
    masses = softmax(log_weights + log_evidence(rates))
    others = 1 - np.eye(size)
    beats = expit(rates[:, None, None] * margins) * others
    right = expit(rates)[:, None, None]
    next_above = (beats * right + (1 - beats) * (1 - right)) * others
    next_first = (next_above + np.eye(size)).prod(axis=2)
    by_rate = (beats, _defeats(beats), next_first, next_above)
    above, places, next_first, next_above = (np.tensordot(masses, each, 1) for each in by_rate)
    return Posterior(above, places, next_first, next_above, float(masses @ np.exp(-rates)))


def likeliest(wins: Floats, dispersion: float | None) -> tuple[float, float]:
    """The rate that best fits the majorities' verdicts, and the log-likelihood there."""
    rate = likeliest_rate(lambda rates: _log_likelihood(wins, rates), dispersion)
    return rate, float(_log_likelihood(wins, np.array([rate]))[0])


def sample(truth: NDArray[np.bool_], dispersion: float, voters: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Each voter's verdict on each pair, as rows of (winner, loser). `truth[a, b]` says that a truly beats b."""
    pairs = np.tile(np.argwhere(truth), (voters, 1))
    wrong = rng.random(len(pairs)) < dispersion / (1 + dispersion)
    return np.where(wrong[:, None], pairs[:, ::-1], pairs)


def _log_likelihood(wins: Floats, rates: Floats) -> Floats:
    """Of the truth in which every majority is right."""
    return -rates * np.minimum(wins, wins.T).sum() / 2 - wins.sum() * np.log1p(np.exp(-rates))


def _defeats(beats: Floats) -> Floats:
    """Rates × options × k: the chance of losing exactly k pairs, by taking one rival at a time."""
    chances = np.zeros(beats.shape)
    chances[..., 0] = 1
    for rival in range(beats.shape[1]):
        lost = chances[..., :-1] * beats[:, rival, :, None]
        chances *= beats[:, :, rival, None] + (np.arange(beats.shape[1]) == rival)[:, None]
        chances[..., 1:] += lost
    return chances
