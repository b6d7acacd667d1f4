"""The sums over ballots that the quick methods need. They add and subtract, so a running count stays cheap."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from operator import add, sub
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tallying.engine.arrays import sums
from tallying.engine.ballot import VALUED_SHAPES, Shape
from tallying.engine.cells import from_dense
from tallying.engine.profile import Profile
from tallying.engine.sums import pair_sums, place_sums

MAX_OPTIONS_IN_GRIDS = 100
# Adding a voter's weight and taking it away again must leave zero, not a trace that links two options.
DECIMALS = 9
SIGNIFICANT_DIGITS = 12
SUMS = ("ballots", "blanks", "weight", "wins", "ties", "ranked", "firsts", "points", "places", "seen")


@dataclass(frozen=True, eq=False)
class Totals:
    """All but `ballots` and `blanks` are sums of votes: a ballot's count times its voter's weight."""

    options: tuple[str, ...]
    shape: Shape
    ballots: int
    blanks: int
    weight: float  # of the ballots that are not blank
    wins: sparse.csr_array  # [a, b]: a strictly above b; in pair data a draw adds a half each way
    ties: sparse.csr_array  # symmetric: a and b listed in one tier
    ranked: NDArray[np.float64]  # by option: ranked anywhere
    firsts: NDArray[np.float64]  # by option: alone in first place
    points: NDArray[np.float64]  # by option: its share of each points ballot
    places: NDArray[np.float64]  # [option, place], with 1, 1, 3 for a tie; no columns past MAX_OPTIONS_IN_GRIDS
    seen: NDArray[np.float64]  # by option: shown on a ballot that is not blank

    @classmethod
    def of(cls, profile: Profile) -> "Totals":
        size = len(profile.options)
        wins, ties = pair_sums(profile)
        ranked, firsts, places = place_sums(profile, size if size <= MAX_OPTIONS_IN_GRIDS else 0)
        cast = profile.ranked_lengths > 0
        return cls(
            options=profile.options,
            shape=profile.shape,
            ballots=profile.ballots,
            blanks=int(profile.counts[~cast].sum()),
            weight=float(profile.votes[cast].sum()),
            wins=_rounded(wins),
            ties=_rounded(ties),
            ranked=ranked,
            firsts=firsts,
            points=_point_shares(profile),
            places=places,
            seen=_seen(profile, cast),
        )

    def __add__(self, other: "Totals") -> "Totals":
        return self._combine(other, add)

    def __sub__(self, other: "Totals") -> "Totals":
        return self._combine(other, sub)

    def _combine(self, other: "Totals", operation: Callable[[Any, Any], Any]) -> "Totals":
        combined = {name: _rounded(operation(getattr(self, name), getattr(other, name))) for name in SUMS}
        return replace(self, **combined)

    @cached_property
    def pairwise(self) -> NDArray[np.float64]:
        """`wins` as a dense matrix."""
        return self.wins.toarray()

    @property
    def decimals(self) -> int:
        """The decimals of a sum that can be trusted: adding up fractional weights leaves noise in the rest."""
        return min(max(SIGNIFICANT_DIGITS - len(str(int(self.weight))), 0), DECIMALS)

    @cached_property
    def margins(self) -> sparse.csr_array:
        """[a, b]: the votes for a over b, less those for b over a. Margins that should be equal are equal."""
        if len(self.options) <= MAX_OPTIONS_IN_GRIDS:
            return from_dense((self.pairwise - self.pairwise.T).round(self.decimals))
        margins = self.wins - self.wins.T
        margins.data = margins.data.round(self.decimals)
        return margins

    @cached_property
    def compared(self) -> NDArray[np.bool_]:
        """The options that some ballot says something about."""
        size, wins, ties = len(self.options), self.wins, self.ties
        lost = sums(wins.indices, wins.data, size)
        if self.shape in VALUED_SHAPES or size == 1:
            return (self.ranked > 0) | (lost > 0)
        return lost + wins @ np.ones(size) + sums(ties.indices, ties.data, size) > 0

    @cached_property
    def condorcet_winner(self) -> str | None:
        """The option that beats every other compared option head to head."""
        others = self.compared.sum() - 1
        if not others:
            return self.options[self.compared.argmax()]
        if len(self.options) <= MAX_OPTIONS_IN_GRIDS:
            beats = (self.pairwise - self.pairwise.T).round(self.decimals) > 0
        elif np.diff(self.wins.indptr).max() >= others:
            beats = self.margins > 0
        else:
            return None  # no option has a win over each of the others
        winners = np.flatnonzero(self.compared & (beats.sum(axis=1) == others))
        return self.options[winners[0]] if len(winners) else None

    @property
    def majority_choice(self) -> str | None:
        """The option that more than half of the votes put alone in first place."""
        if self.shape == "pairs" or not (self.firsts > self.weight / 2 + 10.0**-self.decimals / 4).any():
            return None
        return self.options[self.firsts.argmax()]

    def only_compared(self) -> "Totals":
        return self._only(np.flatnonzero(self.compared))

    def without(self, keys: Collection[str]) -> "Totals":
        """The contests among the others are exact. Their first places and points are those that they had."""
        return self._only(np.flatnonzero([key not in keys for key in self.options])) if keys else self

    def _only(self, kept: NDArray[np.intp]) -> "Totals":
        if len(kept) == len(self.options):
            return self
        return replace(
            self,
            options=tuple(self.options[index] for index in kept),
            wins=self.wins[kept][:, kept],
            ties=self.ties[kept][:, kept],
            ranked=self.ranked[kept],
            firsts=self.firsts[kept],
            points=self.points[kept],
            places=self.places[kept, : len(kept)],
            seen=self.seen[kept],
        )


def _seen(profile: Profile, cast: NDArray[np.bool_]) -> NDArray[np.float64]:
    seen = np.full(len(profile.options), float(profile.votes[cast & ~profile.subset].sum()))
    if profile.subset.any():
        votes = profile.votes * (cast & profile.subset)
        if (votes == votes[0]).all():
            seen += np.bincount(profile.items, minlength=len(seen)) * votes[0]
        else:
            seen += np.bincount(profile.items, np.repeat(votes, profile.lengths), len(seen))
    return seen


def _point_shares(profile: Profile) -> NDArray[np.float64]:
    if profile.shape != "points" or profile.values is None:
        return np.zeros(len(profile.options))
    rows, given = np.repeat(np.arange(len(profile)), profile.lengths), np.nan_to_num(profile.values)
    spent = np.bincount(rows, given, len(profile))
    scale = np.divide(profile.votes, spent, out=np.zeros(len(profile)), where=spent > 0)
    return np.bincount(profile.items, given * scale[rows], len(profile.options)).astype(np.float64)


def _rounded(total: Any) -> Any:
    if isinstance(total, np.ndarray):
        return total.round(DECIMALS)
    if not sparse.issparse(total):
        return round(total, DECIMALS)
    total.data = total.data.round(DECIMALS)
    total.eliminate_zeros()
    return total
