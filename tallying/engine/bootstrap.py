"""The Bayesian bootstrap: the same ballots under random weights stand for the groups that they may have come from."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallying.engine.arrays import Floats
from tallying.engine.profile import UNRANKED, Profile

# The prior: so that three like ballots are not certainty. Between two options it is the uniform prior.
IMAGINARY_BALLOTS = 2
PATTERNS = 4


def imaginary_ballots(ballots: Profile, random: np.random.Generator) -> Profile:
    """Rows that favour no option, in the form of the real ones: approvals stay approvals, and matches stay matches.

    A few real ballots are copied with their options relabelled by every rotation and reflection of a circle.
    Their weight is that of a typical vote's voter, so that one heavy voter does not outweigh the prior.
    """
    size = len(ballots.options)
    # Copies of a ballot that ties all options would cast no doubt on anything.
    ties_all = (ballots.ranked_lengths == size) & (ballots.tiers[ballots.starts[1:] - 1] == 0)
    usable = ballots.counts if ties_all.all() else ballots.counts * ~ties_all
    patterns = random.choice(len(ballots), PATTERNS, p=usable / usable.sum())
    copies = ballots.take(np.repeat(patterns, 2 * size))
    turns = np.repeat(np.arange(len(copies)) % (2 * size), copies.lengths)
    items = (np.where(turns < size, 1, -1) * random.permutation(size)[copies.items] + turns) % size
    return Profile.from_entries(
        ballots.options,
        copies.lengths,
        items,
        np.where(copies.tiers == UNRANKED, np.nan, copies.tiers) if copies.values is None else copies.values,
        subset=copies.subset,
        weights=np.full(len(copies), np.average(ballots.weights, weights=ballots.votes)),
        unranked=ballots.unranked,
        shape=ballots.shape,
    )


class Stock:
    """Random weights that are drawn once, and serve every question of a survey. Drawing them is half of the work."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        self._by_shape: dict[float, list[Floats]] = defaultdict(list)

    def gamma(self, shapes: NDArray[Any], size: tuple[int, int]) -> Floats:
        """As numpy's, for draws × shapes. The columns are independent, but each call gives the same ones again."""
        used: Counter[float] = Counter()
        columns = []
        for shape in shapes.tolist():
            if used[shape] == len(drawn := self._by_shape[shape]):
                drawn.append(self._random.gamma(shape, size=size[0]))
            columns.append(drawn[used[shape]])
            used[shape] += 1
        return np.array(columns).T


def drawn_votes(
    ballots: Profile, random: np.random.Generator | Stock, draws: int, *, imaginary: bool = False
) -> Floats:
    """Draws × rows."""
    counts = np.full(len(ballots), IMAGINARY_BALLOTS / len(ballots)) if imaginary else ballots.counts
    votes = random.gamma(counts, size=(draws, len(ballots)))
    return votes if (ballots.weights == 1).all() else votes * ballots.weights


def approvals_by_ballot(ballots: Profile) -> NDArray[np.bool_]:
    """Rows × options: whether the option is in the first tier."""
    return ballots.tier_matrix() == 0


def values_by_ballot(ballots: Profile) -> Floats:
    """Rows × options: the points given."""
    points = np.zeros((len(ballots), len(ballots.options)))
    points[np.repeat(np.arange(len(ballots)), ballots.lengths), ballots.items] = ballots.values
    return np.nan_to_num(points)


def point_shares_by_ballot(ballots: Profile) -> Floats:
    """Rows × options: what each ballot adds to `Totals.points`."""
    points = values_by_ballot(ballots)
    spent = points.sum(axis=1, keepdims=True)
    return points / np.where(spent > 0, spent, 1)


def wins_by_ballot(ballots: Profile) -> NDArray[Any]:
    """Rows × ordered pairs: what each ballot adds to `Totals.wins`."""
    tiers = ballots.tier_matrix()
    if ballots.unranked == "last":
        tiers[tiers == UNRANKED] = len(ballots.options)
    upper, lower = tiers[:, :, None], tiers[:, None, :]
    wins = (upper >= 0) & (upper < lower)
    if ballots.shape == "pairs":
        wins = wins + ((upper == 0) & (lower == 0) & ~np.eye(len(ballots.options), dtype=bool)) / 2
    return wins.reshape(len(ballots), -1)
