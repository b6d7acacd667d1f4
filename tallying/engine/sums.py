"""Adding up ballots: by pair of options, and by place."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tallying.engine.profile import MAX_OPTIONS_ON_ONE_BALLOT, UNRANKED, UNSEEN, Block, Profile

Sums = NDArray[np.float64]

# Up to here, comparing every pair on every ballot, a byte at a time, beats adding up only the pairs that are listed.
MAX_OPTIONS_COMPARED_IN_BYTES = 24
BELOW_ALL = np.int8(127)
# Small enough to stay in the processor's cache.
SLICE_ENTRIES = 1 << 17


class Slice(NamedTuple):
    """A run of rows, with their entries."""

    rows: slice
    items: NDArray[np.int16]
    tiers: NDArray[np.int16]
    lengths: NDArray[np.int64]
    votes: Sums
    has_ties: bool  # or lists options that it leaves unranked


def pair_sums(profile: Profile) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The votes that put a strictly above b, and those that list them in one tier."""
    size = len(profile.options)
    if size <= MAX_OPTIONS_COMPARED_IN_BYTES and profile.shape != "pairs":
        both = sum((_compare_in_bytes(profile, part) for part in _slices(profile)), np.zeros((2, size, size)))
        return sparse.csr_array(both[0]), sparse.csr_array(both[1])
    wins, ties = _PairSums(size), _PairSums(size)
    above_rest = np.zeros(size)
    for block in profile.blocks():
        votes = profile.votes[block.rows]
        _add_pairs(block, votes, wins, ties, draws=profile.shape == "pairs")
        if block.above_rest:
            above_rest += np.bincount(block.items.ravel(), np.repeat(votes, block.items.shape[1]), size)
    if above_rest.any():
        wins.dense += above_rest[:, None] * (1 - np.eye(size))
    tied = ties.matrix()
    return wins.matrix(), tied + tied.T if tied.nnz else tied


def place_sums(profile: Profile, columns: int) -> tuple[Sums, Sums, Sums]:
    """By option: the votes that rank it, that put it alone first, and that put it in each of `columns` places."""
    size = len(profile.options)
    width = max(columns, 1)
    firsts, places = np.zeros(size), np.zeros(size * width)
    for part in _slices(profile):
        starts, votes, place = np.cumsum(part.lengths) - part.lengths, np.repeat(part.votes, part.lengths), part.tiers
        leaders = starts[part.lengths > 0]
        if part.has_ties:
            votes[part.tiers == UNRANKED] = 0
            first_entry = np.repeat(starts, part.lengths)
            opens_tier = np.diff(part.tiers, prepend=0) != 0
            place = np.maximum.accumulate(np.where(opens_tier, np.arange(len(votes)), first_entry)) - first_entry
            shared = (part.lengths[part.lengths > 0] > 1) & (part.tiers.take(leaders + 1, mode="clip") == 0)
            leaders = leaders[~shared]
        firsts += np.bincount(part.items[leaders], votes[leaders], size)
        places += np.bincount(part.items * width + place if columns else part.items, votes, len(places))
    by_place = places.reshape(size, width)
    return by_place.sum(axis=1), firsts, by_place[:, :columns]


def _slices(profile: Profile) -> Iterator[Slice]:
    step = SLICE_ENTRIES // profile.lengths.max(initial=1)
    for first in range(0, len(profile), step):
        rows, starts = slice(first, first + step), profile.starts[first : first + step + 1]
        entries, lengths = slice(starts[0], starts[-1]), profile.lengths[rows]
        last_tiers = profile.tiers[starts[1:][lengths > 0] - 1]
        has_ties = bool((last_tiers != lengths[lengths > 0] - 1).any())
        yield Slice(rows, profile.items[entries], profile.tiers[entries], lengths, profile.votes[rows], has_ties)


def _compare_in_bytes(profile: Profile, part: Slice) -> Sums:
    """Wins and ties, stacked."""
    size, rows = len(profile.options), len(part.lengths)
    tiers = np.full((size, rows), UNSEEN, np.int8)
    tiers.ravel()[part.items * np.intp(rows) + np.repeat(np.arange(rows), part.lengths)] = part.tiers
    listed = ranked = tiers >= 0
    upper, lower = np.where(ranked, tiers, BELOW_ALL), tiers
    if profile.unranked == "last":
        lower = np.where((tiers == UNRANKED) | ~profile.subset[part.rows], upper, tiers)
        listed = (tiers != UNSEEN) & ranked.any(axis=0)
    both = np.zeros((2, size, size))
    for option in range(size):
        both[0, option] = _votes_where(upper[option] < lower, part.votes)
        if part.has_ties:
            both[1, option] = _votes_where((tiers[option] == tiers) & listed[option], part.votes)
    np.fill_diagonal(both[1], 0)
    return both


def _votes_where(holds: NDArray[np.bool_], votes: Sums) -> NDArray[Any]:
    if (votes == votes[0]).all():
        return np.bitwise_count(np.packbits(holds, axis=1)).sum(axis=1) * votes[0]
    return holds @ votes


class _PairSums:
    """Sums by ordered pair: dense while the matrix is small, which is several times faster."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.dense = np.zeros((size, size) if size <= MAX_OPTIONS_ON_ONE_BALLOT else (0, 0))
        self.parts: list[sparse.csr_array] = []

    def add(self, rows: NDArray[np.intp], columns: NDArray[np.intp], amounts: Sums) -> None:
        rows, columns, amounts = np.broadcast_arrays(rows, columns, amounts)
        if self.size <= MAX_OPTIONS_ON_ONE_BALLOT:
            np.add.at(self.dense.ravel(), (rows * self.size + columns).ravel(), amounts.ravel())
        else:
            entries = (amounts.ravel(), (rows.ravel(), columns.ravel()))
            self.parts.append(sparse.csr_array(entries, shape=(self.size, self.size)))

    def matrix(self) -> sparse.csr_array:
        if self.size <= MAX_OPTIONS_ON_ONE_BALLOT:
            return sparse.csr_array(self.dense)
        return sum(self.parts, sparse.csr_array((self.size, self.size)))


def _add_pairs(block: Block, votes: Sums, wins: _PairSums, ties: _PairSums, draws: bool) -> None:
    """Pairs among the listed options. For `above_rest`, the caller adds a win over every other option."""
    # As places × ballots, numpy's inner loops run over the ballots, which is several times faster.
    items, tiers = np.ascontiguousarray(block.items.T), np.ascontiguousarray(block.tiers.T)
    for place in range(len(items) - 1):
        upper, lower = items[place], items[place + 1 :]
        tied = tiers[place] == tiers[place + 1 :]
        any_tied = tied.any()
        if any_tied:
            ties.add(upper, lower, tied * votes)
        if block.above_rest:
            wins.add(lower, upper, -votes)
            if any_tied:
                wins.add(upper, lower, tied * -votes)
        elif draws and any_tied:
            wins.add(upper, lower, np.where(tied, 0.5, 1) * votes)
            wins.add(lower, upper, tied * votes / 2)
        else:
            wins.add(upper, lower, ~tied * votes if any_tied else votes)
