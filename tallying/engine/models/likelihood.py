"""What the utility models have in common. A model's first parameters are the options' utilities."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np

from tallying.engine.models.observations import Indices, Observations, Vector

# Work is counted in entries of a ballot, of about 30 ns each, and never in seconds: a result must not depend on load.
BATCH_WORK = 50_000
INFORMATION_WORK = 20_000_000
NUDGE = 1e-4

# The rows of some ballots, their evidence, their log-probabilities at each point, and their share of the gradient.
Term = tuple[Indices, Vector, Vector, Vector | float]


class Likelihood(ABC):
    """Every method takes `points` as parameters × points, so that samplers evaluate thousands at once."""

    def __init__(self, observed: Observations) -> None:
        self.observed = observed
        self.options = len(observed.options)
        self.size = self.options

    @property
    @abstractmethod
    def work(self) -> float:
        """The cost of one gradient."""

    @abstractmethod
    def terms(self, points: Vector, *, gradient: bool) -> Iterator[Term]: ...

    @abstractmethod
    def curvature(self, point: Vector) -> Vector:
        """Roughly the diagonal of `information`, at the cost of one gradient."""

    @abstractmethod
    def chances(self, points: Vector) -> Vector:
        """[a, b]: the chance that a voter puts a above b, averaged over the points."""

    @abstractmethod
    def voters(self, points: Vector, rng: np.random.Generator) -> Vector:
        """Options × points: the utilities that one voter draws at each point."""

    def restraint(self, points: Vector) -> tuple[Vector, Vector]:
        """A penalty for passing the model's limits, and its gradient. Within them, both are zero."""
        return np.zeros(points.shape[1]), np.zeros(points.shape)

    def refined(self) -> Self:
        """The same likelihood at the precision for reporting, where fitting gets by with less."""
        return self

    def ballot_terms(self, point: Vector) -> Iterator[Term]:
        """As `terms`, which may pool ballots, but always by ballot."""
        return self.terms(point[:, None], gradient=False)

    def on(self, observed: Observations) -> Self:
        return type(self)(observed)

    def evaluate(self, points: Vector, *, gradient: bool = True) -> tuple[Vector, Vector]:
        """The log-likelihood at each point, with any `restraint`, and its gradient there."""
        values, slopes = self.restraint(points)
        step = max(1, int(BATCH_WORK / self.work))
        for first in range(0, len(values), step):
            batch = slice(first, first + step)
            for _, evidence, logs, slope in self.terms(np.ascontiguousarray(points[:, batch]), gradient=gradient):
                values[batch] += evidence @ logs
                slopes[:, batch] += slope
        return values, slopes

    def log_likelihood(self, point: Vector) -> float:
        terms = self.refined().terms(point[:, None], gradient=False)
        return float(sum(evidence @ logs[:, 0] for _, evidence, logs, _ in terms))

    @cached_property
    def abridged(self) -> Self:
        """The same likelihood on few enough ballots for `information`."""
        affordable = INFORMATION_WORK / (2 * self.size * self.work)
        rows = sum(len(part.rows) for part in self.observed.rankings)
        share = min(max(affordable, (1_000 + 10 * self.options) / max(rows, 1)), 10 * affordable)
        return self if share >= 1 or not rows else self.on(self.observed.thinned(share))

    def information(self, point: Vector) -> Vector:
        """Minus the Hessian, by central differences of the gradient."""
        nudges = NUDGE * np.eye(self.size)
        slopes = self.abridged.evaluate(point[:, None] + np.stack([-nudges, nudges], 2).reshape(self.size, -1))[1]
        matrix = (slopes[:, ::2] - slopes[:, 1::2]) / (2 * NUDGE)
        return (matrix + matrix.T) / 2


def sum_by(index: Indices, amounts: Vector, size: int) -> Vector:
    """Size × points: the amounts, whose last axis is the points, summed by their index."""
    points = amounts.shape[-1]
    cells = index.ravel() if points == 1 else (index.reshape(-1, 1) * points + np.arange(points)).ravel()
    return np.bincount(cells, amounts.ravel(), size * points).reshape(size, points).astype(np.float64, copy=False)


def ranked_by(utilities: Vector) -> Indices:
    """Ballots × places, from options × ballots."""
    return np.argsort(-utilities.T, axis=1)
