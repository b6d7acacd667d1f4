"""Options that the ballots treat exactly alike, so that sampling noise must not tell them apart."""

import numpy as np

from tallying.engine.arrays import Floats, Indices
from tallying.engine.profile import Profile

# Ballot entries that may be merged again, over all the swaps that are tried. This much is about a second.
MAX_ENTRIES = 10_000_000
ROUGHLY = 1e-4


def interchangeable(ballots: Profile, pairwise: Floats) -> Indices:
    """A group's number for each option. Two share one if swapping them on every ballot gives the same ballots."""
    size, wins = len(ballots.options), pairwise.sum(axis=1)
    win_alike = np.abs(wins[:, None] - wins) <= ROUGHLY * (1 + wins)
    groups, affordable = np.arange(size), MAX_ENTRIES // len(ballots.items)
    for option in range(size):
        firsts = (earlier for earlier in range(option) if win_alike[option, earlier] and groups[earlier] == earlier)
        swaps = {earlier: _swap(size, earlier, option) for earlier in firsts}
        twin = next((earlier for earlier, order in swaps.items() if _keeps_contests(pairwise, order, option)), None)
        if twin is None or not affordable:
            continue
        affordable -= 1
        if _contents(ballots.select([ballots.options[index] for index in swaps[twin]])) == _contents(ballots):
            groups[option] = twin
    return np.cumsum(groups == np.arange(size))[groups] - 1


def _swap(size: int, first: int, second: int) -> Indices:
    order = np.arange(size)
    order[[first, second]] = second, first
    return order


def _keeps_contests(pairwise: Floats, order: Indices, option: int) -> bool:
    """A quick test, which most pairs fail."""
    return all(np.allclose(grid[order[option], order], grid[option]) for grid in (pairwise, pairwise.T))


def _contents(ballots: Profile) -> list[bytes]:
    merged = ballots.merged()
    parts = merged.starts, merged.items, merged.tiers, merged.subset, merged.counts, merged.weights, merged.values
    return [part.tobytes() for part in parts if part is not None]
