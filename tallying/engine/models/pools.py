"""Plackett-Luce on few options: a choice matters only through the set that remained, so sets are counted."""

from collections.abc import Sequence

import numpy as np

from tallying.engine.arrays import Floats
from tallying.engine.models.likelihood import Term
from tallying.engine.models.observations import PADDING, Rankings

MAX_POOLED_OPTIONS = 16  # a set is the bits of a uint16
LOWEST_LOG_WEIGHT = -300.0


class Pools:
    def __init__(self, chosen: Floats, choices: Floats) -> None:
        """How often each option was `chosen`, and how many `choices` were made from each set, indexed by its bits."""
        sets = np.flatnonzero(choices)
        self.members = (sets >> np.arange(len(chosen))[:, None] & 1).astype(np.float64).T
        self.chosen, self.choices = chosen[:, None], choices[sets, None]
        self.work = len(sets) / 2

    def term(self, points: Floats, *, with_gradient: bool) -> Term:
        """All the ballots as one row."""
        logs = np.maximum(points - points.max(axis=0), LOWEST_LOG_WEIGHT)
        weights = np.exp(logs)
        sums = self.members @ weights
        gradient = self._gradient(weights, sums) if with_gradient else 0.0
        return np.zeros(1, np.intp), np.ones(1), self.chosen.T @ logs - self.choices.T @ np.log(sums), gradient

    def gradient(self, point: Floats) -> Floats:
        weights = np.exp(np.maximum(point - point.max(), LOWEST_LOG_WEIGHT))[:, None]
        return self._gradient(weights, self.members @ weights)[:, 0]

    def _gradient(self, weights: Floats, sums: Floats) -> Floats:
        return self.chosen - weights * (self.members.T @ (self.choices / sums))

    def curvature(self, points: Floats) -> Floats:
        weights = np.exp(np.maximum(points - points.max(), LOWEST_LOG_WEIGHT))
        sums = self.members @ weights
        first, second = (weights**power * (self.members.T @ (self.choices / sums**power)) for power in (1, 2))
        return np.maximum(first - second, 0)


def pooled(rankings: Sequence[Rankings], options: int) -> tuple[Pools, list[Rankings]]:
    """Pools the rankings with no tie above last place, in one pass and 2^options of memory. Returns the others too."""
    chosen, choices, others = np.zeros(options), np.zeros(1 << options), []
    for part in rankings:
        items, tiers = part.items.T.copy(), part.tiers.T.copy()
        listed = tiers != PADDING
        picked = listed & ((tiers < tiers[-1]) | part.above_rest)
        tied = (picked[1:] & (tiers[1:] == tiers[:-1])).any(axis=0)
        if tied.any():
            others.append(part.take(np.flatnonzero(tied)))
        sets = listed.astype(np.uint16) << items.astype(np.uint16)
        if part.above_rest:
            sets[-1] |= np.uint16((1 << options) - 1) ^ np.bitwise_or.reduce(sets)
        for place in reversed(range(len(sets) - 1)):
            sets[place] |= sets[place + 1]
        amounts = ((picked & ~tied) * part.evidence).ravel()
        chosen += np.bincount(items.ravel(), amounts, options)
        choices += np.bincount(sets.ravel(), amounts, len(choices))
    return Pools(chosen, choices), others
