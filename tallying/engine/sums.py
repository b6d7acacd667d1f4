"""Adding up ballots: by pair of options, and by place."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tallying.engine.cells import from_dense, summed
from tallying.engine.entries import are_strict, common_length
from tallying.engine.profile import MAX_OPTIONS_ON_ONE_BALLOT, UNRANKED, UNSEEN, Block, Profile

Sums = NDArray[np.float64]

# Up to here, comparing every pair on every ballot, a byte at a time, beats adding up only the pairs that are listed.
MAX_OPTIONS_COMPARED_IN_BYTES = 24
BELOW_ALL = np.int8(127)
# Small enough to stay in the processor's cache.
SLICE_ENTRIES = 1 << 17
MOST_WAITING = 1 << 21  # amounts that are not yet added up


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
        return from_dense(both[0]), from_dense(both[1])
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
        if not part.has_ties and (length := common_length(part.lengths)) and (part.votes == part.votes[0]).all():
            cells = part.items * width + part.tiers if columns else part.items
            firsts += np.bincount(part.items[::length], minlength=size) * part.votes[0]
            places += np.bincount(cells, minlength=len(places)) * part.votes[0]
            continue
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
        tiers = profile.tiers[entries]
        yield Slice(rows, profile.items[entries], tiers, lengths, profile.votes[rows], not are_strict(tiers, lengths))


def _compare_in_bytes(profile: Profile, part: Slice) -> Sums:
    """Wins and ties, stacked."""
    size, rows = len(profile.options), len(part.lengths)
    tiers = np.full((size, rows), UNSEEN, np.int8)
    cells = part.items.astype(np.intp)
    cells *= rows
    cells += np.repeat(np.arange(rows), common_length(part.lengths) or part.lengths)
    tiers.ravel()[cells] = part.tiers.astype(np.int8)
    listed = ranked = tiers >= 0
    upper = lower = tiers
    if not (is_complete := ranked.all()):
        upper = np.where(ranked, tiers, BELOW_ALL)
    if profile.unranked == "last" and not is_complete:
        lower = np.where((tiers == UNRANKED) | ~profile.subset[part.rows], upper, tiers)
        listed = (tiers != UNSEEN) & ranked.any(axis=0)
    both = np.zeros((2, size, size))
    both[0] = _votes_where(upper[:, None] < lower, part.votes)
    if part.has_ties:
        both[1] = _votes_where((tiers[:, None] == tiers) & listed[:, None], part.votes)
        np.fill_diagonal(both[1], 0)
    return both


def _votes_where(holds: NDArray[np.bool_], votes: Sums) -> NDArray[Any]:
    """From options × options × rows."""
    if (votes == votes[0]).all():
        return np.bitwise_count(np.packbits(holds, axis=2)).sum(axis=2, dtype=np.uint32) * votes[0]
    return np.array([of_option @ votes for of_option in holds])


class _PairSums:
    """Sums by ordered pair: dense while the matrix is small, which is several times faster."""

    def __init__(self, size: int) -> None:
        self.size, self.is_dense = size, size <= MAX_OPTIONS_ON_ONE_BALLOT
        self.dense = np.zeros((size, size) if self.is_dense else (0, 0))
        self.cells: list[NDArray[np.intp]] = []
        self.amounts: list[Sums] = []
        self.waiting = 0
        self.parts: list[sparse.csr_array] = []

    def add(self, rows: NDArray[np.intp], columns: NDArray[np.intp], amounts: Sums) -> None:
        cells, amounts = (each.ravel() for each in np.broadcast_arrays(rows * self.size + columns, amounts))
        if self.is_dense:
            np.add.at(self.dense.ravel(), cells, amounts)
            return
        self.cells.append(cells)
        self.amounts.append(amounts)
        self.waiting += len(cells)
        if self.waiting > MOST_WAITING:
            self._add_waiting()

    def _add_waiting(self) -> None:
        self.parts.append(summed(np.concatenate(self.cells), np.concatenate(self.amounts), self.size))
        self.cells, self.amounts, self.waiting = [], [], 0

    def matrix(self) -> sparse.csr_array:
        if self.is_dense:
            return from_dense(self.dense)
        if self.waiting:
            self._add_waiting()
        return sum(self.parts[1:], self.parts[0]) if self.parts else sparse.csr_array((self.size, self.size))


def _add_pairs(block: Block, votes: Sums, wins: _PairSums, ties: _PairSums, draws: bool) -> None:
    """Pairs among the listed options. For `above_rest`, the caller adds a win over every other option."""
    # As places × ballots, numpy's inner loops run over the ballots, which is several times faster.
    items, tiers = block.items.T, block.tiers.T
    if len(items) > 2:
        items, tiers = items.copy(), tiers.copy()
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
