"""Plackett-Luce: each place is drawn from the options that remain, in proportion to their weights.

The model is Luce's (1959) and Plackett's (1975), and on pairs Bradley and Terry's (1952). The parameters are
log-weights. A tier T above options of total weight R has, summed over the orders that it allows,
the probability ∫ e^(−t) ∏ (1 − e^(−t·w/R)) dt, with a factor for each weight w in T. One quadrature serves every size.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from tallying.engine.arrays import Floats, Indices, sum_by, sums
from tallying.engine.entries import are_strict
from tallying.engine.models.likelihood import BATCH_WORK, Likelihood, Term, ranked_by
from tallying.engine.models.modes import Fit, maximum_likelihood
from tallying.engine.models.observations import PADDING, Observations, Pairs, Rankings
from tallying.engine.models.pools import MAX_POOLED_OPTIONS, Pools, pooled
from tallying.engine.profile import Profile

# exp() of anything within this of zero is an ordinary number, with room for sums.
EXP_RANGE = 600.0
PAIR_BATCH = 16_000
MANY_PAIRS = 10_000
LONG_ROW = 200
CERTAIN_LEAD = 50

Rest = tuple[Floats, Floats, Floats] | None


def fit_mle(profile: Profile, most_steps: int | None = None) -> Fit:
    """Log-weights by `maximum_likelihood`, which says when it fails. A step is linear in the ballots' entries."""
    return maximum_likelihood(PlackettLuce.of(profile), most_steps=most_steps)


def sample(weights: ArrayLike, ballots: int, rng: np.random.Generator) -> Indices:
    """Complete rankings, as ballots × places: log-weights plus Gumbel noise, sorted. Weights must be positive."""
    logs = np.log(np.asarray(weights, np.float64))
    return ranked_by(logs[:, None] + rng.gumbel(size=(len(logs), ballots)))


class PlackettLuce(Likelihood):
    @classmethod
    def of(cls, profile: Profile) -> "PlackettLuce":
        """Ballots that will all be pooled need no merging first."""
        is_pooled = len(profile.options) <= MAX_POOLED_OPTIONS and are_strict(profile.tiers, profile.lengths)
        return cls(Observations.of(profile, merge=not is_pooled))

    @cached_property
    def _parts(self) -> Sequence["_Choices | Pools"]:
        rankings = self.observed.rankings
        if self.options > MAX_POOLED_OPTIONS or not rankings:
            return [_Choices(part, self.options) for part in rankings]
        pools, tied = pooled(rankings, self.options)
        return [pools, *(_Choices(part, self.options) for part in tied)]

    @cached_property
    def work(self) -> float:
        return self.options + len(self.observed.pairs.rows) + sum(part.work for part in self._parts)

    def terms(self, points: Floats, *, with_gradient: bool) -> Iterator[Term]:
        yield from self._pair_terms(points, with_gradient=with_gradient)
        yield from (part.term(points, with_gradient=with_gradient) for part in self._parts)

    def ballot_terms(self, point: Floats) -> Iterator[Term]:
        yield from self._pair_terms(point[:, None], with_gradient=False)
        for part in self.observed.rankings:
            yield _Choices(part, self.options).term(point[:, None], with_gradient=False)

    def _pair_terms(self, points: Floats, *, with_gradient: bool) -> Iterator[Term]:
        for first in range(0, len(self.observed.pairs.rows), PAIR_BATCH):
            batch = slice(first, first + PAIR_BATCH)
            rows, evidence, winners, losers = Pairs._make(column[batch] for column in self.observed.pairs)
            deficits = points.take(losers, axis=0) - points.take(winners, axis=0)
            # One exponential serves both results: scipy's expit and log_expit take 2.5 times as long.
            odds = np.exp(np.minimum(deficits, EXP_RANGE, out=deficits))
            gradient: Floats | float = 0.0
            if with_gradient:
                upsets = odds / (1 + odds) * evidence[:, None]
                gradient = sum_by(winners, upsets, self.options) - sum_by(losers, upsets, self.options)
            yield rows, evidence, -np.log(1 + odds), gradient

    def gradient(self, point: Floats) -> Floats:
        if self._has_many_pairs(point):
            weights, shares = self._over_weights(point, power=1)
            total = shares @ weights - weights * (np.ones(self.options) @ shares)
        elif len(self.observed.pairs.rows):
            return super().gradient(point)
        else:
            total = np.zeros(self.options)
        return sum((part.gradient(point) for part in self._parts), total)

    def curvature(self, point: Floats) -> Floats:
        if self._has_many_pairs(point):
            weights, shares = self._over_weights(point, power=2)
            total = weights * (shares @ weights + weights @ shares)
        else:
            _, evidence, winners, losers = self.observed.pairs
            chances = expit(point[winners] - point[losers])
            amounts = evidence * chances * (1 - chances)
            total = sums(winners, amounts, self.options) + sums(losers, amounts, self.options)
        return sum((part.curvature(point[:, None])[:, 0] for part in self._parts), total)

    def _has_many_pairs(self, point: Floats) -> bool:
        """Whether `_over_weights` pays, and can square the weights without overflow."""
        return len(self.observed.pairs.rows) > MANY_PAIRS and bool(np.ptp(point) < EXP_RANGE / 2)

    def _over_weights(self, point: Floats, power: int) -> tuple[Floats, sparse.csr_array]:
        """The weights, and each pair's evidence over a power of its two weights' sum: no exponential for each pair."""
        wins, weights = self.observed.wins, np.exp(point - point.max())
        both = np.repeat(weights, np.diff(wins.indptr))
        both += weights.take(wins.indices)
        if power > 1:
            both **= power
        return weights, sparse.csr_array((np.divide(wins.data, both, out=both), wins.indices, wins.indptr), wins.shape)

    def information(self, point: Floats) -> Floats:
        """On pairs alone it has a closed form, which costs one gradient and not two for each option."""
        if self.observed.rankings:
            return super().information(point)
        _, evidence, winners, losers = self.observed.pairs
        chances = expit(point[winners] - point[losers])
        links = sums(winners * self.size + losers, evidence * chances * (1 - chances), self.size**2)
        links = links.reshape(self.size, self.size)
        links = links + links.T
        return np.diag(links.sum(axis=1)) - links

    def chances(self, points: Floats) -> Floats:
        """One exponential for each option and point, where `expit` would take one for each pair."""
        if np.ptp(points, axis=0).max() > EXP_RANGE:
            return np.array([expit(row - points).mean(axis=1) for row in points])
        weights = np.exp(points - points.max(axis=0))
        return np.array([(1 / (row + weights)) @ row for row in weights]) / points.shape[1]

    def voters(self, points: Floats, rng: np.random.Generator) -> Floats:
        return points + rng.gumbel(size=points.shape)


class _Choices:
    """Rankings as places × ballots × points. The options that a ballot leaves out stand as one, in a last place."""

    def __init__(self, part: Rankings, options: int) -> None:
        self.part, self.options = part, options
        self.items = np.ascontiguousarray(part.items.T)
        tiers = np.vstack([part.tiers.T, part.tiers[:, -1] + 1]) if part.above_rest else part.tiers.T
        opens = np.diff(tiers, axis=0, prepend=np.int16(PADDING)) > 0
        self.alone = np.zeros((*tiers.shape, 1), bool)
        self.alone[:-1, :, 0] = opens[:-1] & opens[1:]
        ballots, places = np.nonzero(opens.T)
        # The last tier of a ballot is certain, given the others.
        sizes = np.where(np.diff(ballots) == 0, np.diff(places), 0)
        self.ties = [
            (places[:-1][sizes == size] + np.arange(size)[:, None], ballots[:-1][sizes == size])
            for size in np.unique(sizes[sizes > 1])
        ]
        self.work = tiers.size + (len(part.rows) * options / 20 if part.above_rest else 0)
        self.work += sum(places.size * len(_nodes(len(places))[0]) / 3 for places, _ in self.ties)

    def term(self, points: Floats, *, with_gradient: bool) -> Term:
        rest = self._rest(points)
        utilities, remaining = self._utilities(points, rest)
        logs, gains, charges = self._tiers(utilities, remaining, with_gradient=with_gradient)
        if not with_gradient:
            return self.part.rows, self.part.evidence, logs, 0.0
        gradients = gains - _expected(utilities, remaining, charges)
        return self.part.rows, self.part.evidence, logs, self._by_option(gradients, rest, 1)

    def gradient(self, point: Floats) -> Floats:
        return np.ravel(self.term(point[:, None], with_gradient=True)[3])

    def curvature(self, points: Floats) -> Floats:
        """Exact for rankings without ties. A tied option counts as if it had been chosen alone."""
        rest = self._rest(points)
        utilities, remaining = self._utilities(points, rest)
        _, gains, charges = self._tiers(utilities, remaining, with_gradient=True)
        first = _expected(utilities, remaining, charges) + gains * (1 - gains / self.part.evidence[:, None])
        second = _expected(2 * utilities, 2 * remaining, charges)
        return np.maximum(self._by_option(first, rest, 1) - self._by_option(second, rest, 2), 0)

    def _rest(self, points: Floats) -> Rest:
        """Which options each ballot leaves out, all weights, and their sum by ballot: subtracting would lose digits."""
        if not self.part.above_rest:
            return None
        left_out = np.ones((len(self.part.rows), self.options))
        np.put_along_axis(left_out, self.part.items, 0, axis=1)
        weights = np.exp(np.minimum(points - points.min(axis=0), EXP_RANGE / 2))
        return left_out, weights, left_out @ weights

    def _utilities(self, points: Floats, rest: Rest) -> tuple[Floats, Floats]:
        """The log-weight in each place, and that of all from there on."""
        utilities = points.take(self.items, axis=0)
        if rest:
            utilities = np.concatenate([utilities, [np.log(rest[2]) + points.min(axis=0)]])
        return utilities, _log_cumsum(utilities[::-1])[::-1]

    def _tiers(self, utilities: Floats, remaining: Floats, *, with_gradient: bool) -> tuple[Floats, Floats, Floats]:
        """Each ballot's log-probability, and the likelihood's gradients in `utilities` and in minus `remaining`."""
        logs = ((utilities - remaining) * self.alone).sum(axis=0)
        gains = charges = self.alone * self.part.evidence[:, None]
        if self.ties and with_gradient:
            gains, charges = gains + np.zeros(utilities.shape), charges + np.zeros(utilities.shape)
        for places, ballots in self.ties:
            tier_logs, gradients = _tie(utilities[places, ballots] - remaining[places[-1] + 1, ballots], with_gradient)
            logs += sum_by(ballots, tier_logs, len(logs))
            if with_gradient:
                gains[places, ballots] = gradients = gradients * self.part.evidence[ballots, None]
                charges[places[-1] + 1, ballots] += gradients.sum(axis=0)
        return logs, gains, charges

    def _by_option(self, amounts: Floats, rest: Rest, power: int) -> Floats:
        total = sum_by(self.items.astype(np.intp), amounts[: len(self.items)], self.options)
        if rest:
            left_out, weights, sums = rest
            total += weights**power * (left_out.T @ (amounts[-1] / sums**power))
        return total


def _log_cumsum(logs: Floats) -> Floats:
    """`logaddexp` takes nearly three times as long, so it is kept for what would overflow."""
    if (top := logs.max()) - logs.min() > EXP_RANGE:
        return np.logaddexp.accumulate(logs, axis=0)
    return np.log(_running_sum(np.exp(logs - top))) + top


def _expected(utilities: Floats, remaining: Floats, charges: Floats) -> Floats:
    """For each place, its share of what remained at that and every earlier place, times the charge made there."""
    if (top := remaining[0].max()) - remaining[-1].min() <= EXP_RANGE:
        return np.exp(utilities - top) * _running_sum(charges * np.exp(top - remaining))
    with np.errstate(divide="ignore"):
        return np.exp(utilities + np.logaddexp.accumulate(np.log(charges) - remaining, axis=0))


def _running_sum(amounts: Floats) -> Floats:
    """In place. Adding long rows one by one is several times faster than `cumsum` down the columns."""
    if amounts[0].size < LONG_ROW:
        return np.cumsum(amounts, axis=0, out=amounts)
    for place in range(1, len(amounts)):
        amounts[place] += amounts[place - 1]
    return amounts


def _tie(leads: Floats, with_gradient: bool) -> tuple[Floats, Floats]:
    """The log-chance that a tier comes first, and its gradients. `leads` is log w/R, as members × tiers × points."""
    times, log_weights = _nodes(len(leads))
    flat = leads.reshape(len(leads), -1)
    logs, gradients = np.empty(flat.shape[1]), np.empty(flat.shape)
    step = max(1, BATCH_WORK // (len(leads) * len(times)))
    for first in range(0, len(logs), step):
        batch = slice(first, first + step)
        rates = np.exp(np.clip(flat[:, None, batch], -EXP_RANGE, CERTAIN_LEAD)) * times[:, None]
        arrived = -np.expm1(-rates)
        heights = np.log(arrived).sum(axis=0) + log_weights[:, None]
        shares = np.exp(heights - (top := heights.max(axis=0)))
        logs[batch] = top + np.log(total := shares.sum(axis=0))
        if with_gradient:
            gradients[:, batch] = np.einsum("mtb,tb->mb", rates * (1 - arrived) / arrived, shares / total)
    return logs.reshape(leads.shape[1:]), gradients.reshape(leads.shape)


@cache
def _nodes(size: int) -> tuple[Floats, Floats]:
    """Times and log-weights for ∫ e^(−t) f(t) dt: the trapezoid rule in s, where t = exp(s − e^(−s))."""
    steps = np.arange(-2.9, math.log(size + 7 * math.sqrt(size) + 22), min(0.17, 0.7 / math.sqrt(size)))
    times = np.exp(steps - np.exp(-steps))
    log_weights = np.log(times * (1 + np.exp(-steps))) - times
    return times, log_weights - np.logaddexp.reduce(log_weights)
