"""Ballots as a utility model reads them: in one canonical order, with pairs apart from longer rankings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tallying.engine.profile import Block, Profile
from tallying.engine.totals import Totals

Vector = NDArray[np.float64]
Indices = NDArray[np.intp]

PADDING = -1
PART_ENTRIES = 1 << 16


class Pairs(NamedTuple):
    rows: Indices
    evidence: Vector
    winners: Indices
    losers: Indices


class Rankings(NamedTuple):
    """`items` and `tiers` are ballots × places. Shorter ballots are filled at the front with the tier PADDING."""

    rows: Indices
    evidence: Vector
    items: NDArray[np.int16]
    tiers: NDArray[np.int16]
    above_rest: bool

    def take(self, kept: Indices | slice) -> "Rankings":
        return Rankings(self.rows[kept], self.evidence[kept], self.items[kept], self.tiers[kept], self.above_rest)


@dataclass(frozen=True, eq=False)
class Observations:
    """Ballots that express no preference are left out: their probability is 1 under every model."""

    options: tuple[str, ...]
    pairs: Pairs
    rankings: Sequence[Rankings]
    ballots: float  # the effective number
    wins: sparse.csr_array  # [a, b] is above zero if some ballot puts a above b

    @classmethod
    def of(cls, profile: Profile) -> "Observations":
        """Options in the order of their keys, and identical ballots merged."""
        options = tuple(sorted(profile.options))
        if profile.shape != "pairs" or profile.lengths.max(initial=0) > 2:
            profile = replace(profile, values=None).select(options).merged()
        apart = cls.by_row(profile, options, profile.evidence)
        pairs = apart.pairs
        wins = sparse.csr_array((pairs.evidence, (pairs.winners, pairs.losers)), shape=apart.wins.shape)
        winners = np.repeat(np.arange(len(options)), np.diff(wins.indptr))
        merged = Pairs(np.arange(wins.nnz), wins.data, winners, wins.indices.astype(np.intp))
        return replace(apart, pairs=merged, wins=Totals.of(profile).wins if apart.rankings else wins)

    @classmethod
    def by_row(cls, profile: Profile, options: tuple[str, ...], evidence: Vector) -> "Observations":
        """Every row of the profile on its own, under its own number. `wins` is left empty."""
        index = {key: position for position, key in enumerate(options)}
        renumbered = np.array([index[key] for key in profile.options], np.intp)
        none = np.zeros(0, np.intp)
        pairs, alike = [Pairs(none, np.zeros(0), none, none)], defaultdict(list)
        for block in profile.blocks():
            block = block._replace(items=renumbered[block.items])
            if block.items.shape[1] == 2 and not block.above_rest:
                pairs += _pairs(block, evidence[block.rows], draws=profile.shape == "pairs")
            elif (telling := np.flatnonzero((block.tiers[:, -1] > 0) | block.above_rest)).size:
                items = block.items.astype(np.int16)
                whole = Rankings(block.rows, evidence[block.rows], items, block.tiers, block.above_rest)
                alike[block.items.shape[1].bit_length(), block.above_rest].append(whole.take(telling))
        joined = Pairs(*(np.concatenate(column) for column in zip(*pairs, strict=True)))
        rankings = [part for group in alike.values() for part in _padded(group, len(options))]
        ballots = joined.evidence.sum() + sum(part.evidence.sum() for part in rankings)
        return cls(options, joined, rankings, float(ballots), sparse.csr_array((len(options), len(options))))

    @cached_property
    def appearances(self) -> Vector:
        """By option: the evidence of the ballots that list it."""
        size, pairs = len(self.options), self.pairs
        total = np.zeros(size) + np.bincount(pairs.winners, pairs.evidence, size)
        total += np.bincount(pairs.losers, pairs.evidence, size)
        for part in self.rankings:
            total += np.bincount(part.items.ravel(), ((part.tiers != PADDING) * part.evidence[:, None]).ravel(), size)
        return total

    def thinned(self, share: float) -> "Observations":
        """About this share of the rankings, reweighted to stand for all. Heavy rows and rare options are kept first."""
        rarity = 1 / np.maximum(self.appearances, 1e-9)
        claims = [part.evidence * rarity[part.items].max(axis=1) for part in self.rankings]
        scale = share * sum(map(len, claims)) / sum(claim.sum() for claim in claims)
        groups = defaultdict(list)
        for part, claim in zip(self.rankings, claims, strict=True):
            chances = np.minimum(claim * scale, 1)
            kept = np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0))
            if len(kept):
                reweighted = part._replace(evidence=part.evidence / chances)
                groups[part.items.shape[1], part.above_rest].append(reweighted.take(kept))
        return replace(self, rankings=[part for group in groups.values() for part in _padded(group, len(self.options))])

    def sampled(self, share: float) -> "Observations":
        """As `thinned`, but with the evidence scaled down to what the sample is worth."""
        kept = self.thinned(share)
        before, after = (sum(part.evidence @ part.evidence for part in each.rankings) for each in (self, kept))
        worth = 1 / (1 + max(after - before, 0) / self.ballots)
        rankings = [part._replace(evidence=part.evidence * worth) for part in kept.rankings]
        pairs = self.pairs._replace(evidence=self.pairs.evidence * worth)
        return replace(self, pairs=pairs, rankings=rankings, ballots=self.ballots * worth)


def _pairs(block: Block, evidence: Vector, *, draws: bool) -> list[Pairs]:
    first, second = block.items.T
    drawn = block.tiers[:, 1] == 0
    if not drawn.any():
        return [Pairs(block.rows, evidence, first, second)]
    found = [Pairs(block.rows[~drawn], evidence[~drawn], first[~drawn], second[~drawn])]
    if draws:
        sides = ((first, second), (second, first))
        found += [Pairs(block.rows[drawn], evidence[drawn] / 2, a[drawn], b[drawn]) for a, b in sides]
    return found


def _padded(group: list[Rankings], options: int) -> list[Rankings]:
    """Rankings of similar length in one array, since each array costs a fixed time, cut to a size that caches hold."""
    width, above_rest = max(part.items.shape[1] for part in group), group[0].above_rest
    fills = [((0, 0), (width - part.items.shape[1], 0)) for part in group]
    whole = Rankings(
        np.concatenate([part.rows for part in group]),
        np.concatenate([part.evidence for part in group]),
        np.concatenate([np.pad(part.items, fill, "edge") for part, fill in zip(group, fills, strict=True)]),
        np.concatenate(
            [np.pad(part.tiers, fill, constant_values=PADDING) for part, fill in zip(group, fills, strict=True)]
        ),
        above_rest,
    )
    step = max(1, PART_ENTRIES // max(width, options // 8 * above_rest))
    return [whole.take(slice(first, first + step)) for first in range(0, len(whole.rows), step)]
