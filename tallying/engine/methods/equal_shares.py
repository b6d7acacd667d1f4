"""The Method of Equal Shares, with a voter's utility for a project equal to their points times its cost."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from tallying.engine.budgets.market import Market, Purchase
from tallying.engine.budgets.projects import TOLERANCE, Projects, check
from tallying.engine.budgets.terms import COMPLETION, SETTINGS, stated_terms
from tallying.engine.lot import Lot
from tallying.engine.outcome import Outcome
from tallying.engine.profile import Profile
from tallying.engine.registry import ANY_ORDER, Context, Method
from tallying.engine.rules.exact import whole_votes
from wording import Message
from wording.language import gettext_noop

UNIT_RAISES = 1_000


def run(profile: Profile, context: Context, **settings: Any) -> Outcome:
    if settings["district"]:
        profile = profile.take(np.flatnonzero(profile.ranked_lengths))
    projects = Projects.of(profile, settings)
    completion, _dash, comparison = settings["completion"].partition("-")
    votes, scale = whole_votes(profile)
    outcome = _by_shares(projects, Fraction(projects.budget * scale, int(votes.sum())), completion, context.lot)
    if comparison:
        outcome = _compared(projects, outcome, context.lot)
    outcome.notes += stated_terms(METHOD.settings, settings)
    return outcome


def _by_shares(projects: Projects, share: Fraction, completion: str, lot: Lot) -> Outcome:
    market, notes = Market(projects, lot), list[Message]()
    if completion not in ("add1", "add1u"):
        purchase = market.buy(float(share))
    elif projects.cost_of(projects.eligible) <= projects.budget and not any(projects.rivals):
        # Raising the shares could only end with all of them.
        funding = projects.fund_by_points(lot)
        outcome = projects.outcome(funding.funded, funding.missed)
        outcome.explanations.append(projects.sheet(funding, "all"))
        outcome.notes += [Message("all-funded")] if funding.funded else []
        return outcome
    else:
        purchase, notes = _raise_shares(market, share, projects.terms["decimals"])
    funded, missed, sheets = purchase.funded, market.misses(purchase), [market.sheet(purchase)]
    for tie in purchase.ties:
        if missed.keys() & tie:
            lot.draw([projects.options[index] for index in tie], "equal-prices")
    if completion in ("add1u", "greedy"):
        funding = projects.fund_by_points(lot, funded)
        funded, missed = funding.funded, funding.missed
        sheets.append(projects.sheet(funding, "leftover"))
    outcome = projects.outcome(funded, missed)
    outcome.explanations += [sheet for sheet in sheets if sheet.rows]
    outcome.notes += notes
    outcome.details["voter_share"] = purchase.share
    return outcome


def _compared(projects: Projects, by_shares: Outcome, lot: Lot) -> Outcome:
    """A voter prefers the outcome that funds more of their projects. Most points first needs strictly more voters."""
    trial = Lot(lot.seed)
    funding = projects.fund_by_points(trial)
    index_of = {key: index for index, key in enumerate(projects.options)}
    gains = projects.granted(funding.funded) - projects.granted([index_of[key] for key in by_shares.winners])
    voters = {"shares": float(projects.votes[gains < 0].sum()), "points": float(projects.votes[gains > 0].sum())}
    if voters["points"] <= voters["shares"] * (1 + TOLERANCE):
        by_shares.notes.append(Message("comparison", case="kept", **voters))
        return by_shares
    lot.draws += trial.draws
    outcome = projects.outcome(funding.funded, funding.missed)
    outcome.explanations += [block for block in by_shares.explanations if block.title != Message("missed-out")]
    outcome.explanations.append(projects.sheet(funding, "instead"))
    outcome.notes.append(Message("comparison", case="replaced", **voters))
    return outcome


def _raise_shares(market: Market, share: Fraction, decimals: int) -> tuple[Purchase, list[Message]]:
    """The last purchase before one overspends, or the first that leaves nothing to buy."""
    unit, notes = Fraction(10**decimals), []
    if share < unit:
        unit = Fraction(10) ** (math.floor(math.log10(share)) - 2)
        notes.append(Message("smaller-steps"))
    start = low = high = share // unit
    projects = market.projects
    unrivalled = [index for index in projects.eligible if not projects.rivals[index]]
    may_sell_out = projects.cost_of(unrivalled) <= projects.budget
    for raised in _raises(start):
        if may_sell_out and market.is_sold_out(market.buy(float(low * unit))):
            break
        high = raised
        if market.overspends(float(high * unit)):
            break
        low = high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if market.overspends(float(middle * unit)) else (middle, high)
    if low - start > UNIT_RAISES:
        notes.append(Message("larger-steps", start=int(start * unit), end=int(low * unit), raises=UNIT_RAISES))
    return market.buy(float(low * unit)), notes


def _raises(start: int) -> Iterator[int]:
    """One unit at a time, then steps that grow by a hundredth each."""
    raised = 0
    while True:
        raised += 1 if raised < UNIT_RAISES else raised // 100
        yield start + raised


METHOD = Method(
    name="equal-shares",
    title=gettext_noop("Equal shares"),
    summary=gettext_noop(
        "Gives each voter an equal part of the budget to spend on projects, so that every group gets its share."
    ),
    run=run,
    counts_whole=ANY_ORDER | {"points"},
    shapes=("ranking", "points"),
    settings=(*SETTINGS, COMPLETION),
    axioms=frozenset({"unanimity"}),
    score_title=gettext_noop("Points"),
    picks="set",
    sees_uncompared=True,
    check=check,
)
