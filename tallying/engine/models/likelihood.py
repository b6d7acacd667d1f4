"""What the utility models have in common. A model's first parameters are the options' utilities."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np

from tallying.engine.arrays import Floats, Indices
from tallying.engine.models.observations import Observations

# Work is counted in entries of a ballot, of about 30 ns each, and never in seconds: a result must not depend on load.
BATCH_WORK = 50_000
INFORMATION_WORK = 20_000_000
DIFFERENCE = 1e-4

# The rows of some ballots, their evidence, their log-probabilities at each point, and their share of the gradient.
Term = tuple[Indices, Floats, Floats, Floats | float]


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
    def terms(self, points: Floats, *, with_gradient: bool) -> Iterator[Term]: ...

    @abstractmethod
    def curvature(self, point: Floats) -> Floats:
        """Roughly the diagonal of `information`, at the cost of one gradient."""

    @abstractmethod
    def chances(self, points: Floats) -> Floats:
        """[a, b]: the chance that a voter puts a above b, averaged over the points."""

    @abstractmethod
    def voters(self, points: Floats, rng: np.random.Generator) -> Floats:
        """Options × points: the utilities that one voter draws at each point."""

    def penalty(self, points: Floats) -> tuple[Floats, Floats]:
        """A penalty for passing the model's limits, and its gradient. Within them, both are zero."""
        return np.zeros(points.shape[1]), np.zeros(points.shape)

    def refined(self) -> Self:
        """The same likelihood at the precision for reporting, where fitting gets by with less."""
        return self

    def ballot_terms(self, point: Floats) -> Iterator[Term]:
        """As `terms`, which may pool ballots, but always by ballot."""
        return self.terms(point[:, None], with_gradient=False)

    def on(self, observed: Observations) -> Self:
        return type(self)(observed)

    def evaluate(self, points: Floats, *, with_gradient: bool = True) -> tuple[Floats, Floats]:
        """The log-likelihood at each point, with any `penalty`, and its gradient there."""
        values, gradients = self.penalty(points)
        step = max(1, int(BATCH_WORK / self.work))
        for first in range(0, len(values), step):
            batch = slice(first, first + step)
            contiguous = np.ascontiguousarray(points[:, batch])
            for _, evidence, logs, gradient in self.terms(contiguous, with_gradient=with_gradient):
                values[batch] += evidence @ logs
                gradients[:, batch] += gradient
        return values, gradients

    def gradient(self, point: Floats) -> Floats:
        """As in `evaluate`, at one point. It is all that a fit needs, and a model may have a quicker way to it."""
        return self.evaluate(point[:, None])[1][:, 0]

    def log_likelihood(self, point: Floats) -> float:
        terms = self.refined().terms(point[:, None], with_gradient=False)
        return float(sum(evidence @ logs[:, 0] for _, evidence, logs, _ in terms))

    @cached_property
    def abridged(self) -> Self:
        """The same likelihood on few enough ballots for `information`."""
        affordable = INFORMATION_WORK / (2 * self.size * self.work)
        rows = sum(len(part.rows) for part in self.observed.rankings)
        share = min(max(affordable, (1_000 + 10 * self.options) / max(rows, 1)), 10 * affordable)
        return self if share >= 1 or not rows else self.on(self.observed.thinned(share))

    def information(self, point: Floats) -> Floats:
        """Minus the Hessian, by central differences of the gradient."""
        nudges = DIFFERENCE * np.eye(self.size)
        gradients = self.abridged.evaluate(point[:, None] + np.stack([-nudges, nudges], 2).reshape(self.size, -1))[1]
        matrix = (gradients[:, ::2] - gradients[:, 1::2]) / (2 * DIFFERENCE)
        return (matrix + matrix.T) / 2


def ranked_by(utilities: Floats) -> Indices:
    """Ballots × places, from options × ballots."""
    return np.argsort(-utilities.T, axis=1)
