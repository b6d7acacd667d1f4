"""The Markov chain over options: from b, move to a in proportion to the votes that put a above b."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve_triangular

from tallying.engine.arrays import Flags, Floats, Indices, is_closely_linked
from tallying.engine.outcome import TIE_TOLERANCE, split_into_tiers
from tallying.engine.rules.stationary import log_stationary
from tallying.engine.totals import Totals

Rates: TypeAlias = sparse.csr_array | Floats

# Below this size, slicing a sparse matrix costs more than the arithmetic that it saves.
MAX_DENSE_OPTIONS = 100


class Layer(NamedTuple):
    """Options that share everything once the layers before them are gone."""

    options: Indices
    log_shares: Floats

    @classmethod
    def of(cls, options: Indices, log_shares: Floats) -> "Layer":
        """Puts the best first, and gives options that tie exactly the same share."""
        order = np.argsort(-log_shares)
        logs = log_shares[order]
        opens_tier = np.diff(logs, prepend=np.inf) < -TIE_TOLERANCE
        return cls(options[order], logs[opens_tier][opens_tier.cumsum() - 1])

    @property
    def tiers(self) -> list[list[int]]:
        return split_into_tiers(self.options, self.log_shares[:-1] != self.log_shares[1:])

    def shares(self, size: int) -> Floats:
        """By option, over all `size` of them."""
        return np.bincount(self.options, np.exp(self.log_shares), size).astype(np.float64)


def layers(totals: Totals) -> Iterator[Layer]:
    """The chain's limit from a uniform start, then its limit among the options left at zero, and so on."""
    return point_layers(totals.points) if totals.shape == "points" else chain_layers(totals.wins, totals.compared)


def point_layers(points: Floats) -> Iterator[Layer]:
    """The mean shares. No voter ever moves to an option without points, so those make no layer."""
    if (given := np.flatnonzero(points > 0)).size:
        yield Layer.of(given, np.log(points[given] / points[given].sum()))


def chain_layers(wins: Rates, compared: Flags) -> Iterator[Layer]:
    if 1 < len(compared) <= MAX_DENSE_OPTIONS and compared.all():
        grid = wins if isinstance(wins, np.ndarray) else wins.toarray()
        if is_closely_linked(grid):
            yield Layer.of(np.arange(len(grid)), log_stationary(grid.T))
            return
    moves = sparse.csr_array(wins.T)
    rates = moves.toarray() if len(compared) <= MAX_DENSE_OPTIONS else moves
    classes = connected_components(moves, connection="strong")[1]
    depths = np.where(compared, _depths(moves, classes)[classes], -1)
    order = np.lexsort((classes, depths))
    for depth in range(depths.max() + 1):
        top, below = order[depths[order] == depth], order[depths[order] > depth]
        groups = np.split(np.arange(len(top)), np.flatnonzero(np.diff(classes[top])) + 1)
        mass = np.ones(len(top))
        if len(groups) > 1 and len(below):
            mass += _arrivals(rates, below, top, acyclic=bool(np.diff(classes[below]).all()))
        logs = np.log(mass / mass.sum())
        for group in groups:
            if len(group) > 1:
                logs[group] = np.logaddexp.reduce(logs[group]) + log_stationary(rates[top[group]][:, top[group]])
        yield Layer.of(top, logs)


def transition_matrix(totals: Totals) -> Floats:
    """[b, a]: the chance of moving from b to a in one step."""
    if totals.shape == "points":
        return np.tile(totals.points / totals.points.sum(), (len(totals.options), 1))
    challengers = 1 if totals.shape == "pairs" else max(totals.compared.sum() - 1, 1)
    moves = totals.pairwise.T / (totals.weight * challengers)
    return moves + np.diag(np.maximum(1 - moves.sum(axis=1), 0))


def separate_groups(totals: Totals) -> list[list[str]]:
    """The compared options, in groups that no ballot links with one another."""
    if len(totals.options) <= MAX_DENSE_OPTIONS and totals.compared.all() and is_closely_linked(totals.pairwise):
        return [list(totals.options)]
    labels = connected_components(totals.wins + totals.ties, directed=False)[1]
    groups: dict[int, list[str]] = {}
    for index in np.flatnonzero(totals.compared):
        groups.setdefault(labels[index], []).append(totals.options[index])
    return list(groups.values())


def _depths(moves: sparse.csr_array, classes: Indices) -> Indices:
    """For each class of options that all reach one another, the longest run of classes above it."""
    size = classes.max() + 1
    entries = moves.tocoo()
    lower, upper = classes[entries.row], classes[entries.col]
    crossing = lower != upper
    beneath = sparse.csr_array((np.ones(crossing.sum()), (upper[crossing], lower[crossing])), shape=(size, size))
    waiting = np.bincount(beneath.indices, minlength=size)
    depths = np.zeros(size, np.intp)
    ready = np.flatnonzero(waiting == 0).tolist()
    while ready:
        upper_class = ready.pop()
        lower_classes = beneath.indices[beneath.indptr[upper_class] : beneath.indptr[upper_class + 1]]
        depths[lower_classes] = np.maximum(depths[lower_classes], depths[upper_class] + 1)
        waiting[lower_classes] -= 1
        ready += lower_classes[waiting[lower_classes] == 0].tolist()
    return depths


def _arrivals(rates: Rates, below: Indices, top: Indices, *, acyclic: bool) -> Floats:
    """Where in `top` the chain first arrives, summed over a start from each option `below`, which is in depth order."""
    inner, exits = rates[below][:, below], rates[below][:, top]
    escape = exits.sum(axis=1)
    if isinstance(inner, np.ndarray):
        restarting = np.block([[inner, escape[:, None]], [np.ones(len(below)), 0]])
    elif acyclic:
        balance = sparse.diags_array(inner.sum(axis=1) + escape) - inner.T
        return spsolve_triangular(balance.tocsr(), np.ones(len(below)), lower=False) @ exits
    else:
        restarting = sparse.block_array([[inner, escape[:, None]], [np.ones((1, len(below))), None]], format="csr")
    # A chain that starts afresh on every arrival is irreducible, and arrives in the same proportions.
    visits = np.where(escape > 0, log_stationary(restarting)[:-1], -np.inf)
    arrivals = np.exp(visits - visits.max()) @ exits
    return arrivals * len(below) / arrivals.sum()
