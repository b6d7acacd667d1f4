"""All the ballots on one question, held in flat arrays so that counting needs no loop over ballots."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallying.engine.ballot import VALUED_SHAPES, Ballot, Shape, Unranked
from tallying.engine.entries import UNRANKED, byte_order, common_length, index_rankings, places_listed, sort_into_tiers
from tallying.engine.errors import CountError

UNSEEN = -2
NO_PLACE = -1
MAX_OPTIONS = 10_000
# A ballot that ranks some options above all others touches every pair, so its matrices are dense.
MAX_OPTIONS_ON_ONE_BALLOT = 1_000
# Small enough to stay in the processor's cache.
BLOCK_ENTRIES = 1 << 16


class Block(NamedTuple):
    """Ballots that compare the same number of options: `items` and `tiers` are ballots × places, best first."""

    rows: NDArray[np.intp]
    items: NDArray[np.intp]
    tiers: NDArray[np.int16]
    above_rest: bool  # whether every option that is not in `items` is tied below them


@dataclass(frozen=True, eq=False)
class Profile:
    """Ballot i lists `items[starts[i]:starts[i + 1]]`, ordered by tier and then by index.

    Tiers run 0, 1, 2 without gaps. A ballot marked in `subset` saw only what it lists, and lists what it
    left unranked last, with the tier UNRANKED. Any other ballot saw every option. Build one with a `from_`
    method, which establishes all this.
    """

    options: tuple[str, ...]
    starts: NDArray[np.int64]
    items: NDArray[np.int16]
    tiers: NDArray[np.int16]
    subset: NDArray[np.bool_]
    counts: NDArray[np.int64]
    weights: NDArray[np.float64]
    shape: Shape = "ranking"
    unranked: Unranked = "last"
    values: NDArray[np.float64] | None = None  # by entry: the points or rating given
    positions: NDArray[np.int16] | None = None  # by entry: where the option was shown, or NO_PLACE
    voters: NDArray[np.object_] | None = None  # by ballot: the worker's id
    prompts: NDArray[np.object_] | None = None  # by ballot, in a file of battles
    categories: NDArray[np.object_] | None = None  # likewise
    characters: NDArray[np.float64] | None = None  # by entry: the length of the option's answer to that prompt

    @classmethod
    def from_rankings(
        cls,
        rankings: Iterable[Sequence[Any]] | NDArray[np.integer],
        options: Sequence[str] | None = None,
        *,
        counts: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        unranked: Unranked = "last",
        shape: Shape = "ranking",
    ) -> "Profile":
        """Rankings, best first: lists of keys with a nested list for a tie, or an array of indices padded with -1."""
        if isinstance(rankings, np.ndarray) and rankings.dtype.kind in "iu":
            if rankings.ndim != 2:
                raise CountError("flat-array")
            listed = rankings != -1
            if listed.all():
                lengths, items, marks = np.full(len(rankings), rankings.shape[1]), rankings.ravel(), None
            else:
                lengths, items, marks = listed.sum(axis=1), rankings[listed], None
            keys = [str(index) for index in range(items.max(initial=-1) + 1)] if options is None else options
        else:
            keys, lengths, items, marks = index_rankings(rankings, options)
        profile = cls.from_entries(
            keys, lengths, items, marks, counts=counts, weights=weights, unranked=unranked, shape=shape
        )
        profile._refuse_repeats()
        return profile

    @classmethod
    def from_ballots(
        cls,
        ballots: Iterable[Ballot],
        options: Sequence[str],
        *,
        unranked: Unranked = "last",
        shape: Shape = "ranking",
    ) -> "Profile":
        """Streams the ballots, and reads `options` only afterwards: a reader may still be adding to it."""
        lengths, items, marks = array("i"), array("i"), array("d" if shape in VALUED_SHAPES else "f")
        subset, counts, weights, voters = array("b"), array("q"), array("d"), []
        for ballot in ballots:
            listed, marked = ballot.entries()
            lengths.append(len(listed))
            items.extend(listed)
            marks.extend(marked)
            subset.append(ballot.shown is not None)
            counts.append(ballot.count)
            weights.append(ballot.weight)
            voters.append(ballot.voter)
        profile = cls.from_entries(
            options,
            lengths,
            items,
            marks,
            subset=subset,
            counts=counts,
            weights=weights,
            voters=voters if any(voters) else None,
            unranked=unranked,
            shape=shape,
        )
        profile._refuse_repeats()
        return profile

    @classmethod
    def from_entries(
        cls,
        options: Sequence[str],
        lengths: ArrayLike,
        items: ArrayLike,
        marks: ArrayLike | None,
        *,
        subset: ArrayLike | None = None,
        counts: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        voters: ArrayLike | None = None,
        prompts: ArrayLike | None = None,
        categories: ArrayLike | None = None,
        characters: ArrayLike | None = None,
        unranked: Unranked = "last",
        shape: Shape = "ranking",
    ) -> "Profile":
        """The vectorised constructor: `Ballot.entries()` of every ballot, end to end, with each one's length.

        Without `marks`, each ballot ranks its items strictly, as listed.
        """
        lengths, items = np.asarray(lengths, dtype=np.int64), np.asarray(items)
        size = len(lengths)
        starts = np.zeros(size + 1, np.int64)
        np.cumsum(lengths, out=starts[1:])
        seen_part = np.full(size, shape == "pairs") | (False if subset is None else np.asarray(subset, bool))
        repeats = np.ones(size, np.int64) if counts is None else np.asarray(counts, np.int64)
        say = np.ones(size) if weights is None else np.asarray(weights, np.float64)
        _check(options, items, repeats, say, size, unranked, all_shown=not seen_part.all())

        valued = shape in VALUED_SHAPES
        given = places_listed(starts, lengths) if marks is None else np.asarray(marks)
        in_order = marks is None and not valued
        order, tiers = (slice(None), given) if in_order else sort_into_tiers(starts, items, -given if valued else given)
        positions = places_listed(starts, lengths)[order] if seen_part.any() else None
        return cls(
            options=tuple(options),
            starts=starts,
            items=items.astype(np.int16)[order],
            tiers=tiers,
            subset=seen_part,
            counts=repeats,
            weights=say,
            shape=shape,
            unranked="unknown" if shape == "ratings" else unranked,
            values=given.astype(np.float64)[order] if valued else None,
            positions=positions,
            voters=None if voters is None else np.asarray(voters, dtype=object),
            prompts=None if prompts is None else np.asarray(prompts, dtype=object),
            categories=None if categories is None else np.asarray(categories, dtype=object),
            characters=None if characters is None else np.asarray(characters, np.float64)[order],
        )

    def __len__(self) -> int:
        """The number of rows; `ballots` is the number of ballots that they stand for."""
        return len(self.counts)

    def __iter__(self) -> Iterator[Ballot]:
        for row, (start, stop) in enumerate(pairwise(self.starts.tolist())):
            items, tiers = self.items[start:stop].tolist(), self.tiers[start:stop].tolist()
            groups: list[list[int]] = [[] for _ in range(max(tiers, default=UNRANKED) + 1)]
            for item, tier in zip(items, tiers, strict=True):
                if tier != UNRANKED:
                    groups[tier].append(item)
            values = shown = None
            if self.values is not None:
                given = zip(items, self.values[start:stop].tolist(), tiers, strict=True)
                values = {item: value for item, value, tier in given if tier != UNRANKED}
            if self.subset[row]:
                places = range(len(items)) if self.positions is None else self.positions[start:stop].tolist()
                shown = [item for _, item in sorted(zip(places, items, strict=True))]
            voter = "" if self.voters is None else self.voters[row]
            yield Ballot(groups, values, shown, int(self.counts[row]), float(self.weights[row]), voter)

    @property
    def ballots(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @cached_property
    def ranked_lengths(self) -> NDArray[np.int64]:
        """How many options each row ranks; 0 for a blank ballot."""
        if self.tiers.min(initial=0) != UNRANKED:
            return self.lengths
        left_out = np.searchsorted(self.starts, np.flatnonzero(self.tiers == UNRANKED), side="right") - 1
        return self.lengths - np.bincount(left_out, minlength=len(self))

    @cached_property
    def has_ties(self) -> NDArray[np.bool_]:
        """The rows that rank two options equally."""
        ranked, rows = self.ranked_lengths, np.zeros(len(self), bool)
        cast = ranked > 0
        rows[cast] = self.tiers[(self.starts[:-1] + ranked - 1)[cast]] + 1 < ranked[cast]
        return rows

    @cached_property
    def unplaced(self) -> NDArray[np.bool_]:
        """The rows of which it is known what was shown, but not in which order."""
        rows, listing = np.zeros(len(self), bool), self.lengths > 0
        if self.positions is not None:
            rows[listing] = self.positions[self.starts[:-1][listing]] == NO_PLACE
        return rows & self.subset

    def without_places(self, rows: NDArray[np.bool_]) -> "Profile":
        """The same ballots, with the order shown unknown in the marked rows."""
        if self.positions is None or not rows.any():
            return self
        return replace(self, positions=np.where(np.repeat(rows, self.lengths), np.int16(NO_PLACE), self.positions))

    @cached_property
    def votes(self) -> NDArray[np.float64]:
        """Each row's say in a count."""
        return self.counts * self.weights

    @cached_property
    def evidence(self) -> NDArray[np.float64]:
        """Each row's say in a statistical model: voter weights are rescaled to the effective sample size."""
        if (self.weights == 1).all():
            return self.votes
        cast = self.ranked_lengths > 0
        squares = self.votes[cast] @ self.weights[cast]
        return self.votes * (self.votes[cast].sum() / squares) if squares else self.votes

    def blocks(self) -> Iterator[Block]:
        """What the ballots that are not blank say, with `unranked` applied, in dense blocks of bounded size."""
        for width, above_rest, members in self._alike_rows():
            step = max(1, BLOCK_ENTRIES // width)
            for first in range(0, len(members), step):
                rows = members[first : first + step]
                start, stop = self.starts[rows[0]], self.starts[rows[-1] + 1]
                adjoining = stop - start == len(rows) * width
                entries = slice(start, stop) if adjoining else self.starts[rows, None] + np.arange(width)
                items, tiers = self.items[entries].reshape(-1, width), self.tiers[entries].reshape(-1, width)
                if tiers.min() == UNRANKED:
                    tiers = np.where(tiers == UNRANKED, tiers.max(axis=1, keepdims=True) + 1, tiers)
                yield Block(rows, items.astype(np.intp), tiers, above_rest)

    def _alike_rows(self) -> Iterator[tuple[int, bool, NDArray[np.intp]]]:
        """The `width` and `above_rest` of each kind of block, and its rows."""
        widths = self.ranked_lengths
        if self.unranked == "last" and widths is not self.lengths:
            widths = np.where(widths > 0, self.lengths, 0)
        above_rest = ~self.subset & (widths < len(self.options)) & (self.unranked == "last")
        if (width := common_length(widths)) and not above_rest.any():
            yield width, False, np.arange(len(self))
            return
        groups = widths * 2 + above_rest
        for group in np.flatnonzero(np.bincount(groups)[2:]) + 2:
            yield int(group) // 2, bool(group % 2), np.flatnonzero(groups == group)

    def tier_matrix(self) -> NDArray[np.int16]:
        """Rows × options: the tier that each ballot gives each option, or UNRANKED, or UNSEEN."""
        matrix = np.full((len(self), len(self.options)), UNRANKED, np.int16)
        matrix[self.subset] = UNSEEN
        matrix[np.repeat(np.arange(len(self)), self.lengths), self.items] = self.tiers
        return matrix

    def take(self, rows: NDArray[np.integer], counts: ArrayLike | None = None) -> "Profile":
        """These rows, optionally with other counts."""
        lengths = self.lengths[rows]
        starts = np.concatenate(([0], np.cumsum(lengths)))
        entries = np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], lengths)
        return replace(
            self,
            starts=starts,
            items=self.items[entries],
            tiers=self.tiers[entries],
            subset=self.subset[rows],
            counts=self.counts[rows] if counts is None else np.asarray(counts, np.int64),
            weights=self.weights[rows],
            values=None if self.values is None else self.values[entries],
            positions=None if self.positions is None else self.positions[entries],
            voters=None if self.voters is None else self.voters[rows],
            prompts=None if self.prompts is None else self.prompts[rows],
            categories=None if self.categories is None else self.categories[rows],
            characters=None if self.characters is None else self.characters[entries],
        )

    def select(self, keys: Sequence[str]) -> "Profile":
        """The same ballots over these options, in this order. An option that is new here was ranked by nobody."""
        if tuple(keys) == self.options:
            return self
        index = {key: position for position, key in enumerate(keys)}
        items = np.array([index.get(key, -1) for key in self.options], np.int16)[self.items]
        kept = items >= 0
        starts = np.concatenate(([0], np.cumsum(kept)))[self.starts]
        marks = np.where(self.tiers == UNRANKED, np.float32("nan"), self.tiers)
        order, tiers = sort_into_tiers(starts, items[kept], marks[kept])
        return replace(
            self,
            options=tuple(keys),
            starts=starts,
            items=items[kept][order],
            tiers=tiers,
            values=None if self.values is None else self.values[kept][order],
            positions=None if self.positions is None else self.positions[kept][order],
            characters=None if self.characters is None else self.characters[kept][order],
        )

    def renamed(self, keys: Sequence[str]) -> "Profile":
        """With a new key for each option. Those that get the same one become one, unless a ballot lists two of them."""
        profile = replace(self, options=tuple(keys)).select(list(dict.fromkeys(keys)))
        profile._refuse_repeats()
        return profile

    def merged(self) -> "Profile":
        """Identical ballots as one row, in an order that says nothing of who cast which, or when."""
        firsts, totals = [np.zeros(0, np.intp)], [np.zeros(0, np.int64)]
        for width in np.flatnonzero(np.bincount(self.lengths)):
            rows = np.flatnonzero(self.lengths == width)
            in_rows = np.repeat(self.lengths == width, self.lengths)
            by_entry = [self.items, self.tiers] + ([] if self.values is None else [self.values])
            columns = [column[in_rows].reshape(len(rows), width) for column in by_entry]
            columns += [self.subset[rows, None], self.weights[rows, None]]
            group = byte_order([np.ascontiguousarray(column).view(np.uint8) for column in columns])
            one_of, total = np.zeros((2, group.max() + 1), np.int64)
            one_of[group] = rows
            np.add.at(total, group, self.counts[rows])
            firsts.append(one_of)
            totals.append(total)
        unknown: Any = dict.fromkeys(("positions", "voters", "prompts", "categories", "characters"))
        return replace(self.take(np.concatenate(firsts), np.concatenate(totals)), **unknown)

    def _refuse_repeats(self) -> None:
        if len(self.options) <= 32:
            # A set of bits for each ballot shows that there is no repeat, without sorting.
            seen = np.bitwise_or.reduceat(
                np.uint32(1) << self.items.astype(np.uint32), self.starts[:-1][self.lengths > 0]
            )
            if np.bitwise_count(seen).sum() == len(self.items):
                return
        for block in self.blocks():
            ordered = block.items if block.items.shape[1] <= 2 else np.sort(block.items.astype(np.int32), axis=1)
            if (repeats := ordered[:, 1:] == ordered[:, :-1]).any():
                row, place = np.argwhere(repeats)[0]
                key = self.options[ordered[row, place]]
                raise CountError("ranks-twice", ballot=int(block.rows[row]) + 1, key=str(key))


def _check(
    options: Sequence[str],
    items: NDArray[Any],
    counts: NDArray[np.int64],
    weights: NDArray[np.float64],
    size: int,
    unranked: str,
    *,
    all_shown: bool,
) -> None:
    limit = MAX_OPTIONS_ON_ONE_BALLOT if all_shown else MAX_OPTIONS
    if len(options) > limit:
        raise CountError("profile-too-large", options=len(options), limit=limit)
    if len(set(options)) < len(options):
        raise CountError("key-twice")
    if len(items) and not 0 <= items.min() <= items.max() < len(options):
        raise CountError("index-out-of-range", last=len(options) - 1)
    if counts.shape != (size,) or (counts < 1).any():
        raise CountError("bad-counts")
    if weights.shape != (size,) or not (np.isfinite(weights) & (weights > 0)).all():
        raise CountError("bad-weights")
    if unranked not in ("last", "unknown"):
        raise CountError("bad-unranked", given=str(unranked))
