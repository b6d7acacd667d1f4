"""A utility model's result, by maximum likelihood, at the posterior's mode, or from the whole posterior."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from tallying.engine.arrays import Floats, evened, labels
from tallying.engine.decisions import TOP_K, Belief, add_decisions
from tallying.engine.models import rough
from tallying.engine.models.likelihood import Likelihood
from tallying.engine.models.likeness import SAME_UTILITY, Likeness, in_order_of
from tallying.engine.models.modes import Mode, find_mode, maximum_likelihood, mode_near, modes_around
from tallying.engine.models.observations import Observations
from tallying.engine.models.posterior import MOST_DRAWS, SEED, Draws, draw, mode_shares
from tallying.engine.outcome import Outcome
from tallying.engine.outlook import add_prediction
from tallying.engine.registry import Context
from tallying.engine.settings import Setting, number
from tallying.engine.totals import MAX_OPTIONS_IN_GRIDS
from wording import Message
from wording.language import gettext_noop

SETTINGS = (
    Setting(
        "estimate",
        gettext_noop("The whole posterior, its mode alone (map), or maximum likelihood with no prior (mle)."),
        "posterior",
        choices=("posterior", "map", "mle"),
    ),
    Setting(
        "prior_sd",
        gettext_noop("How far apart options are expected to be. Learned unless set."),
        parse=number(0.01, 100),
    ),
    TOP_K,
)
PAIR_WORK = 5_000_000
INTERVAL = (0.05, 0.95)
TIE_BREAK = 1e-6

Previous = Mapping[str, Any] | None  # the last result, to start from


class Scale(NamedTuple):
    """How a model turns utilities into scores."""

    scores: Callable[[Floats], Floats]  # along the first axis
    utilities: Callable[[Floats], Floats]  # the inverse
    expected: Callable[[Mode], Floats]  # the utilities of the mean scores, approximated without sampling


@dataclass(frozen=True)
class Posterior:
    likelihood: Likelihood
    draws: Draws
    likeness: Likeness

    @property
    def utilities(self) -> Floats:
        return self.draws.points[: self.likelihood.options]

    def chances(self) -> Floats:
        """[a, b]: the chance that the next ballot puts a above b."""
        step = 1 + self.utilities.size * self.likelihood.options // PAIR_WORK
        return self.likeness.by_pair(self.likelihood.chances(self.draws.points[:, ::step]))

    def shares_of_first(self, utilities: Floats) -> Floats:
        firsts = np.bincount(utilities.argmax(axis=0), minlength=len(utilities)) / utilities.shape[1]
        return self.evened(firsts)

    def evened(self, by_option: Floats) -> Floats:
        """Exactly equal for options that are alike."""
        return evened(by_option, self.likeness.alike)


class Estimate(NamedTuple):
    outcome: Outcome
    point: Floats
    posterior: Posterior | None = None


def estimate_by(
    likelihood: Likelihood, scale: Scale, context: Context, estimate: str, prior_sd: float | None, top_k: int
) -> Estimate:
    """Costs one fit or, for a posterior, a few fits and a `draw`. What fails to converge or to exist gets a note."""
    start = _warm_start(likelihood, scale, context.previous)
    if estimate == "mle":
        fit = maximum_likelihood(likelihood, start)
        found = _at_point(likelihood, scale, fit.point, fit.converged)
        if not fit.finite:
            found.outcome.notes.append(_no_maximum(likelihood.observed))
    elif estimate == "map":
        mode = find_mode(likelihood, prior_sd, start)
        found = _at_point(likelihood, scale, mode.point, mode.converged)
        found.outcome.details["prior_sd"] = mode.prior_sd
    else:
        found = _from_posterior(*_posterior(likelihood, prior_sd, start, context), scale, top_k)
    found.outcome.details["estimate"] = estimate
    found.outcome.log_likelihood = likelihood.log_likelihood(found.point)
    found.outcome.notes += _separate_groups(likelihood.observed)
    return found


def predict(outcome: Outcome, posterior: Posterior, first: Floats | None = None) -> None:
    """Adds the prediction. Unless the model knows the chances of coming `first`, they are simulated."""
    likelihood = posterior.likelihood
    if first is None:
        first = posterior.shares_of_first(likelihood.voters(posterior.draws.points, np.random.default_rng(SEED)))
    add_prediction(outcome, likelihood.observed.options, first, posterior.chances())


def _warm_start(likelihood: Likelihood, scale: Scale, previous: Previous) -> Floats | None:
    """Only where the likelihood has a single mode, so that the start cannot change the answer."""
    scores, options = (previous or {}).get("scores", {}), likelihood.observed.options
    if likelihood.size > likelihood.options or not all(scores.get(key) for key in options):
        return None
    return scale.utilities(np.array([scores[key] for key in options]))


def _ranked(options: tuple[str, ...], utilities: Floats, scale: Scale) -> Outcome:
    """Ranks by utility, which still differs where scores have rounded to zero."""
    scores, tiers = scale.scores(utilities).tolist(), labels(-utilities, 0).tolist()
    ranking: list[list[str]] = [[] for _ in range(max(tiers) + 1)]
    for key, tier in zip(options, tiers, strict=True):
        ranking[tier].append(key)
    return Outcome(ranking, list(ranking[0]), _best_first(options, scores, ranking))


def _best_first(options: tuple[str, ...], values: list[Any], ranking: list[list[str]]) -> dict[str, Any]:
    by_key = dict(zip(options, values, strict=True))
    return {key: by_key[key] for tier in ranking for key in tier}


def _at_point(likelihood: Likelihood, scale: Scale, point: Floats, converged: bool) -> Estimate:
    utilities = point[: likelihood.options]
    outcome = _ranked(likelihood.observed.options, evened(utilities, labels(utilities, SAME_UTILITY)), scale)
    _diagnose(outcome, {}, converged)
    return Estimate(outcome, point)


def _posterior(
    likelihood: Likelihood, prior_sd: float | None, start: Floats | None, context: Context
) -> tuple[list[Mode], Posterior]:
    if context.rough and rough.suits(likelihood):
        mode = mode_near(likelihood, prior_sd or (context.previous or {}).get("prior_sd", 1.0), start)
        draws = rough.draw_roughly(mode, learns_sd=prior_sd is None)
        if mode.converged and draws.diagnostics["converged"]:
            return [mode], Posterior(likelihood, draws, Likeness.at(mode))
    mode = find_mode(likelihood, prior_sd, start)
    modes, likeness = [mode] if prior_sd else modes_around(mode), Likeness.at(mode)
    ranks = np.argsort(np.argsort(likeness.alike, kind="stable"))
    draws = draw(modes, ranks, rough.DRAWS_OTHERWISE if context.rough else MOST_DRAWS)
    return modes, Posterior(likelihood, draws, likeness)


def _from_posterior(modes: list[Mode], posterior: Posterior, scale: Scale, top_k: int) -> Estimate:
    options, likeness = posterior.likelihood.observed.options, posterior.likeness
    scores = scale.scores(posterior.utilities)
    expected = np.array([scale.expected(mode) for mode in modes])
    guide = evened(expected[0] if len(modes) == 1 else _mixed(expected, mode_shares(modes), scale), likeness.level)
    outcome = _ranked(options, in_order_of(guide, scale.utilities(scores.mean(axis=1))), scale)
    intervals = posterior.evened(_intervals(scores))
    outcome.intervals = _best_first(options, list(map(tuple, intervals.tolist())), outcome.ranking)
    outcome.p_best = _best_first(options, posterior.shares_of_first(posterior.utilities).tolist(), outcome.ranking)
    outcome.details["prior_sd"] = float(np.median(posterior.draws.prior_sds))
    _diagnose(outcome, posterior.draws.diagnostics, all(mode.converged for mode in modes))
    _decide(outcome, posterior, top_k)
    return Estimate(outcome, modes[0].point, posterior)


def _intervals(scores: Floats) -> Floats:
    """Options × INTERVAL, as `np.quantile` gives them. Sorting takes a quarter of the time of its partitioning."""
    last = scores.shape[1] - 1
    shares, below = np.modf(np.multiply(INTERVAL, last))
    ordered, places = np.sort(scores, axis=1), below.astype(np.intp)
    return ordered[:, places] + shares * (ordered[:, np.minimum(places + 1, last)] - ordered[:, places])


def _mixed(expected: Floats, shares: Floats, scale: Scale) -> Floats:
    mixed = scale.utilities(scale.scores(expected.T) @ shares)
    # Scores that have rounded to zero are told apart by their utilities.
    return mixed + TIE_BREAK * (shares @ expected)


def _decide(outcome: Outcome, posterior: Posterior, top_k: int) -> None:
    observed, utilities, likeness = posterior.likelihood.observed, posterior.utilities, posterior.likeness
    size = len(utilities)
    if size > MAX_OPTIONS_IN_GRIDS:
        return
    places, above = np.empty((2, size, size))
    for option, row in enumerate(utilities):
        is_above = row > utilities
        above[option] = np.bitwise_count(np.packbits(is_above, axis=1)).sum(axis=1) / len(row)
        places[option] = np.bincount(is_above.sum(axis=0, dtype=np.uint8), minlength=size)[::-1] / len(row)
    regret = posterior.evened((utilities.max(axis=0) - utilities).mean(axis=1))
    belief = Belief(observed.options, posterior.evened(places), likeness.by_pair(above), regret)
    add_decisions(outcome, belief, top_k)


def _diagnose(outcome: Outcome, sampling: dict[str, Any], fitted: bool) -> None:
    sampled = sampling.get("converged", True)
    outcome.details["diagnostics"] = sampling | {"converged": bool(fitted and sampled)}
    if not fitted:
        outcome.notes.append(Message("not-converged", case="fit"))
    elif not sampled:
        outcome.notes.append(Message("not-converged", case="posterior"))


def unbeaten(observed: Observations) -> list[str]:
    """The options in groups that nothing outside the group ever beats. Empty if all beat one another."""
    if not (groups := observed.groups).any():
        return []
    winners, losers = (groups[side] for side in observed.links.nonzero())
    on_top = ~np.isin(groups, losers[winners != losers]) & np.isin(groups, winners[winners != losers])
    return [observed.options[index] for index in np.flatnonzero(on_top)]


def _no_maximum(observed: Observations) -> Message:
    if leaders := unbeaten(observed):
        return Message("no-finite-mle", case="unbeaten", options=leaders)
    return Message("no-finite-mle", case="unlinked" if observed.groups.any() else "variance")


def _separate_groups(observed: Observations) -> list[Message]:
    if not observed.groups.any():
        return []
    count, groups = connected_components(observed.links, directed=False)
    if count == 1 or not observed.links.nnz:
        return []
    first, second = ([observed.options[index] for index in np.flatnonzero(groups == each)] for each in (0, 1))
    return [Message("separate-groups", case="model", groups=int(count), first=first, second=second)]
