"""Types of array, and sums and means by group."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


def sums(index: Indices, amounts: NDArray[np.number], size: int) -> Floats:
    # bincount answers in integers when it is given nothing to add.
    return np.bincount(index, amounts, size).astype(np.float64, copy=False)


def sum_by(index: Indices, amounts: Floats, size: int) -> Floats:
    """Size × points: the amounts, whose last axis is the points, summed by their index."""
    points = amounts.shape[-1]
    cells = index.ravel() if points == 1 else (index.reshape(-1, 1) * points + np.arange(points)).ravel()
    return sums(cells, amounts.ravel(), size * points).reshape(size, points)


def labels(values: Floats, tolerance: float, within: Indices | None = None) -> Indices:
    """Numbers the values in rising order, giving close ones one number. Those in different groups `within` differ."""
    groups = np.zeros(len(values), np.intp) if within is None else within
    order = np.lexsort((values, groups))
    numbered = np.zeros(len(values), np.intp)
    before, after = order[:-1], order[1:]
    numbered[after] = ((values[after] - values[before] > tolerance) | (groups[after] != groups[before])).cumsum()
    return numbered


def evened(values: Floats, groups: Indices) -> Floats:
    """Each row replaced by the mean of its group."""
    if not len(groups):
        return values
    sizes = np.bincount(groups)
    if sizes.max() == 1:
        return values + 0.0
    means = sum_by(groups, values.reshape(len(groups), -1), len(sizes)) / sizes[:, None]
    return means[groups].reshape(values.shape)


def normalised(logs: Floats) -> Floats:
    """Softmax along the first axis. On a few numbers, scipy's checks take five times as long as this."""
    weights = np.exp(logs - logs.max(axis=0))
    return weights / weights.sum(axis=0)


def is_closely_linked(links: Floats | Indices) -> bool:
    """Whether each option reaches every other within two links. That is usual, and spares a search of the graph."""
    steps = (links > 0) + np.eye(len(links))
    return bool((steps @ steps).all())
