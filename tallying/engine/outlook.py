"""What further ballots would say, and whether they could still change the winner."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, ndtr, ndtri

from tallying.engine.errors import CountError
from tallying.engine.marking import gettext_noop
from tallying.engine.outcome import Column, Outcome, Table, listed

Vector = NDArray[np.float64]

SURE = 0.95
# Whatever a model says, up to five voters who toss coins all agree more than one time in twenty.
FEWEST_BALLOTS = 6
MOST_GROWTH = 1_000


def add_prediction(outcome: Outcome, options: Sequence[str], first: Vector, above: Vector) -> None:
    """`first` is the chance that the next ballot starts with each option; `above[a, b]`, that it puts a above b."""
    firsts = dict(zip(options, first.tolist(), strict=True))
    outcome.details["prediction"] = {"first": firsts, "above": by_pair(options, above)}
    rows = [[key, firsts[key]] for tier in outcome.ranking for key in tier]
    columns = [
        Column(gettext_noop("Option"), "option"),
        Column(gettext_noop("Chance of being ranked first"), "percent"),
    ]
    outcome.explanations.append(Table(gettext_noop("The next ballot"), columns, rows))


def by_pair(options: Sequence[str], matrix: Vector) -> dict[str, dict[str, float]]:
    rows = zip(options, matrix.tolist(), strict=True)
    return {a: {b: value for b, value in zip(options, row, strict=True) if b != a} for a, row in rows}


def chance_of_run(favour: float, against: float, further: int) -> float:
    """The chance that the next `further` ballots all favour one of two options, under a uniform prior."""
    if min(favour, against, further) < 0:
        raise CountError("Numbers of ballots cannot be negative.")
    return math.exp(betaln(favour + 1 + further, against + 1) - betaln(favour + 1, against + 1))


def add_settled(outcome: Outcome, ahead: Vector, ballots: float) -> None:
    """Says whether the winner is settled. The outcome must have its `winners` and `p_best`.

    `ahead` is the chance that the winner is truly above each other option; `ballots` is the effective number cast.
    """
    assert outcome.p_best is not None
    outcome.details["settled"] = _verdict(outcome.winners, outcome.p_best[outcome.winners[0]], ahead, ballots)


def _verdict(winners: list[str], chance: float, ahead: Vector, ballots: float) -> dict[str, Any]:
    leader = listed(winners)
    if len(winners) > 1:
        return _unsettled(None, f"{leader} are tied, so there is no telling how many more ballots would settle it.")
    if not len(ahead):
        return {"settled": True, "more_ballots": 0, "message": f"Settled: {leader} is the only option."}
    enough = round(ballots, 6) >= FEWEST_BALLOTS
    if enough and chance >= SURE:
        message = f"Settled: the chance that {leader} is the best option is {_percent(chance)}."
        return {"settled": True, "more_ballots": 0, "message": message}
    state = f"{leader} leads, " + (
        f"and the chance that it is the best option is {_percent(chance)}." if enough else "but on very few ballots."
    )
    if (growth := _growth_needed(ahead, chance)) is None:
        return _unsettled(None, f"{state} It is too close to tell how many more ballots would settle it.")
    more = _about(max(ballots * (growth - 1), FEWEST_BALLOTS - ballots, 1))
    noun = "ballot" if more == 1 else "ballots"
    return _unsettled(more, f"{state} About {more:,} more {noun} like these would settle it.")


def _unsettled(more: int | None, reason: str) -> dict[str, Any]:
    return {"settled": False, "more_ballots": more, "message": f"Not settled: {reason}"}


def _growth_needed(ahead: Vector, chance: float) -> float | None:
    """By what factor the ballots must grow, if each lead keeps its size and its error shrinks as one over the root."""
    leads = ndtri(np.clip(ahead, 1e-12, 1 - 1e-12))
    factors = np.geomspace(1, MOST_GROWTH, 300)
    doubts = np.array([ndtr(-leads * math.sqrt(factor)).sum() for factor in factors])
    # Rivals' chances overlap, so their sum overstates the doubt; the overlap fades as the doubt does.
    share = min((1 - chance) / doubts[0], 1)
    reached = doubts * share ** (doubts / doubts[0]) <= 1 - SURE
    return float(factors[reached.argmax()]) if reached.any() else None


def _about(number: float) -> int:
    """Rounded up to two figures."""
    step = 10 ** max(int(math.log10(number)) - 1, 0)
    return math.ceil(round(number / step, 6)) * step


def _percent(chance: float) -> str:
    """Rounded down, so that a chance short of the bar never reads as reaching it."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{math.floor(chance * 100)}%"
