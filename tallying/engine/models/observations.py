"""Ballots as a utility model reads them: in one canonical order, with pairs apart from longer rankings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tallying.engine.arrays import Flags, Floats, Indices, is_closely_linked, sums
from tallying.engine.cells import summed
from tallying.engine.profile import Block, Profile

PADDING = -1
PART_ENTRIES = 1 << 15
LEFT_OUT_PER_ENTRY = 8  # options that a ballot leaves out, to cost as much as one that it lists
FEW_BALLOTS_PER_OPTION = 20
FEW_OPTIONS = 30


class Pairs(NamedTuple):
    rows: Indices
    evidence: Floats
    winners: Indices
    losers: Indices


class Rankings(NamedTuple):
    """`items` and `tiers` are ballots × places. Shorter ballots are filled at the front with the tier PADDING."""

    rows: Indices
    evidence: Floats
    items: NDArray[np.int16]
    tiers: NDArray[np.int16]
    above_rest: bool

    @property
    def placed(self) -> Flags:
        """The entries that stand above some option."""
        return (self.tiers != PADDING) & ((self.tiers < self.tiers[:, -1:]) | self.above_rest)

    def take(self, kept: Indices | slice) -> "Rankings":
        return Rankings(self.rows[kept], self.evidence[kept], self.items[kept], self.tiers[kept], self.above_rest)


@dataclass(frozen=True, eq=False)
class Observations:
    """Ballots that express no preference are left out: their probability is 1 under every model."""

    options: tuple[str, ...]
    pairs: Pairs
    rankings: Sequence[Rankings]
    ballots: float  # the effective number

    @classmethod
    def of(cls, profile: Profile, *, merge: bool = True) -> "Observations":
        """Options in the order of their keys. Identical pairs are always merged; longer ballots, if `merge` is set."""
        options = tuple(sorted(profile.options))
        if merge and (profile.shape != "pairs" or profile.lengths.max(initial=0) > 2):
            profile = replace(profile, values=None).select(options).merged()
        apart = cls.by_row(profile, options, profile.evidence)
        return replace(apart, pairs=_listed(apart.wins)) if len(apart.pairs.rows) else apart

    @classmethod
    def by_row(cls, profile: Profile, options: tuple[str, ...], evidence: Floats) -> "Observations":
        """Every row of the profile on its own, under its own number."""
        index = {key: position for position, key in enumerate(options)}
        renumbered = np.array([index[key] for key in profile.options], np.intp)
        none = np.zeros(0, np.intp)
        pairs, alike = [Pairs(none, np.zeros(0), none, none)], defaultdict(list)
        for block in profile.blocks():
            if options != profile.options:
                block = block._replace(items=renumbered.take(block.items))
            if block.items.shape[1] == 2 and not block.above_rest:
                pairs += _pairs(block, evidence[block.rows], draws=profile.shape == "pairs")
            elif (telling := (block.tiers[:, -1] > 0) | block.above_rest).any():
                items = block.items.astype(np.int16)
                whole = Rankings(block.rows, evidence[block.rows], items, block.tiers, block.above_rest)
                alike[block.items.shape[1].bit_length(), block.above_rest].append(
                    whole if telling.all() else whole.take(np.flatnonzero(telling))
                )
        joined = Pairs(*(np.concatenate(column) for column in zip(*pairs, strict=True)))
        rankings = [part for group in alike.values() for part in _padded(group, len(options))]
        ballots = joined.evidence.sum() + sum(part.evidence.sum() for part in rankings)
        return cls(options, joined, rankings, float(ballots))

    @cached_property
    def appearances(self) -> Floats:
        """By option: the evidence of the ballots that list it above last place, and of its pairs."""
        size, pairs = len(self.options), self.pairs
        total = sums(pairs.winners, pairs.evidence, size) + sums(pairs.losers, pairs.evidence, size)
        for part in self.rankings:
            total += np.bincount(part.items.ravel(), (part.placed * part.evidence[:, None]).ravel(), size)
        return total

    @cached_property
    def wins(self) -> sparse.csr_array:
        """[winner, loser]: the evidence of the pairs."""
        size = len(self.options)
        return summed(self.pairs.winners * size + self.pairs.losers, self.pairs.evidence, size)

    @cached_property
    def links(self) -> sparse.csr_array:
        """[winner, loser]: enough preferences that options reach one another along these whenever they do along all."""
        return sum((_preferences(part, len(self.options)) for part in self.rankings), self.wins)

    @cached_property
    def groups(self) -> Indices:
        """Labels options that beat one another, directly or through others. A finite MLE needs a single group."""
        if not self.rankings:
            return connected_components(self.wins, True, "strong")[1]
        size, winners, losers = len(self.options), [self.pairs.winners], [self.pairs.losers]
        # Neighbours on a few ballots nearly always link all the options, and are far quicker to gather.
        for part in (part.take(slice(FEW_BALLOTS_PER_OPTION * size)) for part in self.rankings):
            apart = (part.tiers[:, :-1] != PADDING) & (part.tiers[:, :-1] < part.tiers[:, 1:])
            winners.append(part.items[:, :-1][apart])
            losers.append(part.items[:, 1:][apart])
        cells = np.concatenate(winners) * size + np.concatenate(losers)
        if size <= FEW_OPTIONS and is_closely_linked(np.bincount(cells, minlength=size**2).reshape(size, size)):
            return np.zeros(size, np.intp)
        found = connected_components(summed(cells, np.ones(len(cells)), size), True, "strong")[1]
        return connected_components(self.links, True, "strong")[1] if found.any() else found

    def thinned(self, share: float) -> "Observations":
        """About this share of the rankings, reweighted to stand for all. Heavy rows and rare options are kept first."""
        rarity = np.divide(1, self.appearances, out=np.zeros(len(self.options)), where=self.appearances > 0)
        claims = [part.evidence * (rarity[part.items] * part.placed).max(axis=1) for part in self.rankings]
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
        worth = 1 / (1 + max(float(after - before), 0) / self.ballots)
        rankings = [part._replace(evidence=part.evidence * worth) for part in kept.rankings]
        pairs = self.pairs._replace(evidence=self.pairs.evidence * worth)
        return replace(self, pairs=pairs, rankings=rankings, ballots=self.ballots * worth)


def _listed(wins: sparse.csr_array) -> Pairs:
    winners = np.repeat(np.arange(wins.shape[0]), np.diff(wins.indptr))
    return Pairs(np.arange(wins.nnz), wins.data, winners, wins.indices.astype(np.intp))


def _preferences(part: Rankings, size: int) -> sparse.csr_array:
    """Each tier over the next, and every listed option over those left out."""
    listed = part.tiers != PADDING
    ballots, items = np.nonzero(listed)[0], part.items[listed]
    tiers = ballots * (part.tiers.shape[1] + 1) + part.tiers[listed]
    shape = (len(part.rows) * (part.tiers.shape[1] + 1), size)
    upper, lower = (sparse.csr_array((np.ones(len(items)), (tiers + down, items)), shape) for down in (1, 0))
    links = upper.T @ lower
    if part.above_rest:
        shown = sparse.csr_array((np.ones(len(items)), (ballots, items)), (len(part.rows), size))
        together = (shown.T @ shown).toarray()
        links += sparse.csr_array(together.diagonal()[:, None] - together)
    return sparse.csr_array(links)


def _pairs(block: Block, evidence: Floats, *, draws: bool) -> list[Pairs]:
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
    whole = _joined(group) if len(group) > 1 else group[0]
    left_out = options // LEFT_OUT_PER_ENTRY if whole.above_rest else 0
    step = max(1, PART_ENTRIES // max(whole.items.shape[1], left_out))
    return [whole.take(slice(first, first + step)) for first in range(0, len(whole.rows), step)]


def _joined(group: list[Rankings]) -> Rankings:
    width = max(part.items.shape[1] for part in group)
    rows, evidence, items, tiers, above_rest = zip(*group, strict=True)
    fills = [((0, 0), (width - each.shape[1], 0)) for each in items]
    filled = [np.pad(each, fill, "edge") for each, fill in zip(items, fills, strict=True)]
    marked = [np.pad(each, fill, constant_values=PADDING) for each, fill in zip(tiers, fills, strict=True)]
    return Rankings._make([*map(np.concatenate, (rows, evidence, filled, marked)), above_rest[0]])
