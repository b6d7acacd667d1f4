"""Keeping sampling noise out of ties and out of the order, by checking draws against what is computed without them."""

from dataclasses import dataclass

import numpy as np

from tallying.engine.models.likelihood import sum_by
from tallying.engine.models.observations import Indices, Vector
from tallying.engine.models.peaks import Peak

SAME_UTILITY = 1e-8
SAME_VARIANCE = 1e-5


@dataclass(frozen=True)
class Likeness:
    """Labels, equal where the posterior does not tell things apart."""

    level: Indices  # options with the same likeliest utility, which tie
    alike: Indices  # options that are also known equally well
    pairs: Indices  # [a, b]; empty unless the peak is dense

    @classmethod
    def at(cls, peak: Peak) -> "Likeness":
        size = peak.likelihood.options
        level = labels(-peak.point[:size], SAME_UTILITY)
        # A covariance from a sample of the ballots is itself noisy, and separates nothing.
        exact = not peak.dense or peak.likelihood.abridged is peak.likelihood
        tolerance = SAME_VARIANCE if exact else np.inf
        alike = labels(np.log(peak.variances[:size]), tolerance, level)
        if not peak.dense:
            return cls(level, alike, np.zeros((0, 0), np.intp))
        gaps = np.log(peak.gap_variances + 1e-30).ravel()
        return cls(level, alike, labels(gaps, tolerance, (alike[:, None] * size + alike).ravel()).reshape(size, size))

    def by_pair(self, matrix: Vector) -> Vector:
        return evened(matrix.ravel(), self.pairs.ravel()).reshape(matrix.shape)


def labels(values: Vector, tolerance: float, within: Indices | None = None) -> Indices:
    """Numbers the values in rising order, giving close ones one number. Those in different groups `within` differ."""
    groups = np.zeros(len(values), np.intp) if within is None else within
    order = np.lexsort((values, groups))
    numbered = np.zeros(len(values), np.intp)
    numbered[order[1:]] = np.cumsum((np.diff(values[order]) > tolerance) | (np.diff(groups[order]) != 0))
    return numbered


def evened(values: Vector, groups: Indices) -> Vector:
    """Each row replaced by the mean of its group."""
    means = sum_by(groups, values.reshape(len(groups), -1), groups.max() + 1) / np.bincount(groups)[:, None]
    return means[groups].reshape(values.shape)


def in_order_of(guide: Vector, sampled: Vector) -> Vector:
    """The sampled values, except that each run that the guide orders otherwise takes the guide's own spacing."""
    tiers = labels(-guide, 0)
    sizes = np.bincount(tiers)
    heights, excess = np.bincount(tiers, guide) / sizes, np.bincount(tiers, sampled - guide)
    runs: list[tuple[int, float, int]] = []
    for tier in range(len(sizes)):
        first, total, size = tier, excess[tier], sizes[tier]
        while runs and heights[first - 1] + runs[-1][1] / runs[-1][2] <= heights[first] + total / size:
            first, total_before, size_before = runs.pop()
            total, size = total + total_before, size + size_before
        runs.append((first, total, size))
    lengths = np.diff([first for first, _, _ in runs] + [len(sizes)])
    return (heights + np.repeat([total / size for _, total, size in runs], lengths))[tiers]
