"""What to decide, given a posterior: the choice of least expected loss, under each of four losses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from tallying.engine.arrays import Floats
from tallying.engine.models.lattice import Lattice
from tallying.engine.outcome import Matrix, Outcome, Table, heading, tiers_by_score
from tallying.engine.profile import MAX_OPTIONS
from tallying.engine.settings import Setting, whole_number
from wording import Message
from wording.language import gettext_noop

TOP_K = Setting("top_k", gettext_noop("How many options a shortlist holds."), 3, parse=whole_number(1, MAX_OPTIONS))
EVEN = 1e-9
MAX_CYCLE_SEARCHED = 14
MOST_SWAPS = 10


@dataclass(frozen=True)
class Belief:
    """A posterior over the true order, in summary."""

    options: Sequence[str]
    places: Floats  # [option, place]: the chance of truly holding that place
    above: Floats  # [a, b]: the chance that a is truly above b
    regret: Floats | None = None  # by option: the expected utility by which it falls short of the best


def add_decisions(outcome: Outcome, belief: Belief, top_k: int) -> None:
    """Adds `places` and `decisions`, the choices of least expected loss, with their tables.

    The order is Kemeny's on the pairs' chances, and exact unless a cycle passes MAX_CYCLE_SEARCHED options.
    """
    options = belief.options
    k = max(1, min(top_k, len(options) - 1))
    decisions = {
        "winner": _best_option(options, 1 - belief.places[:, 0]),
        "top_k": _best_shortlist(options, 1 - belief.places[:, :k].sum(axis=1), k),
        "ranking": _best_order(belief, outcome.ranking),
    }
    if belief.regret is not None:
        decisions["regret"] = _best_option(options, belief.regret)
    keys = [key for tier in outcome.ranking for key in tier]
    places = dict(zip(options, belief.places.tolist(), strict=True))
    outcome.details |= {"places": {key: places[key] for key in keys}, "decisions": decisions}
    outcome.explanations += [
        place_matrix(Message("place-chances"), outcome.details["places"], Message("place-chances-caption")),
        _decision_table(decisions),
        _loss_table(decisions, keys),
    ]


def place_matrix(title: Message, places: dict[str, list[float]], caption: Message) -> Matrix:
    """Options × places, from each option's chance of each place."""
    headings = [str(place + 1) for place in range(len(places))]
    return Matrix(title, list(places), list(places.values()), headings, "percent", caption)


def _best_option(options: Sequence[str], losses: Floats) -> dict[str, Any]:
    tiers, candidates = _by_loss(options, losses)
    return {"decision": tiers[0], "expected_loss": candidates[tiers[0][0]], "candidates": candidates}


def _best_shortlist(options: Sequence[str], losses: Floats, k: int) -> dict[str, Any]:
    """A shortlist's loss is the number of its options that are not truly in the top k: the sum of their own losses."""
    tiers, candidates = _by_loss(options, losses)
    chosen: list[str] = []
    while len(chosen) < k:
        chosen += tiers.pop(0)
    loss = sum(candidates[key] for key in chosen[:k])
    return {"k": k, "decision": chosen, "expected_loss": loss, "candidates": candidates}


def _by_loss(options: Sequence[str], losses: Floats) -> tuple[list[list[str]], dict[str, float]]:
    losses = np.maximum(losses, 0)
    tiers = tiers_by_score(-1 - losses)
    means = [float(losses[tier].mean() if len(tier) > 1 else losses[tier[0]]) for tier in tiers]
    candidates = {options[index]: mean for tier, mean in zip(tiers, means, strict=True) for index in tier}
    return [[options[index] for index in tier] for tier in tiers], candidates


def _best_order(belief: Belief, reported: list[list[str]]) -> dict[str, Any]:
    """Its rivals are the reported ranking and the orders that swap two neighbours."""
    keys, above, best = belief.options, belief.above, _least_distant(belief)
    orders = [best, [[keys.index(key) for key in tier] for tier in reported]]
    orders += [[*best[:at], best[at + 1], best[at], *best[at + 2 :]] for at in range(min(len(best) - 1, MOST_SWAPS))]
    candidates = [
        {"ranking": [[keys[item] for item in tier] for tier in order], "expected_loss": _expected_loss(above, order)}
        for position, order in enumerate(orders)
        if order not in orders[:position]
    ]
    chosen = candidates[0]
    return {"decision": chosen["ranking"], "expected_loss": chosen["expected_loss"], "candidates": candidates}


def _least_distant(belief: Belief) -> list[list[int]]:
    """Follows every pair's likelier side. Only where those form a cycle, or are even, is there anything to search."""
    margins = belief.above - belief.above.T
    wins = (margins > EVEN).sum(axis=1)
    if len(set(wins.tolist())) == len(wins):  # so each is above all that have fewer
        return np.argsort(-wins)[:, None].tolist()
    labels = connected_components(margins >= -EVEN, connection="strong")[1]
    groups = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    groups.sort(key=lambda group: -wins[group].max())
    return [group[tier].tolist() for group in groups for tier in _untangle(margins[np.ix_(group, group)])]


def _untangle(margins: Floats) -> list[list[int]]:
    """Options that are alike stay in one tier, which costs nothing. Many unlike ones go by their mean place."""
    tiers = tiers_by_score(len(margins) + margins.sum(axis=1))
    if not 1 < len(tiers) <= MAX_CYCLE_SEARCHED:
        return tiers
    between = np.array([[margins[np.ix_(upper, lower)].sum() for lower in tiers] for upper in tiers])
    order = Lattice.of(np.maximum(between, 0)).optimal().an_order(range(len(tiers)))
    return [tiers[position] for position in order]


def _expected_loss(above: Floats, order: list[list[int]]) -> float:
    """A pair in one tier is put either way round with equal chance."""
    places = {item: position for position, tier in enumerate(order) for item in tier}
    place = np.array([places[item] for item in range(len(above))])
    reversed_share = (1 + np.sign(place[:, None] - place)) / 2
    np.fill_diagonal(reversed_share, 0)
    return float((above * reversed_share).sum())


def _decision_table(decisions: dict[str, Any]) -> Table:
    k = decisions["top_k"]["k"]
    rows = [
        [Message("aim", case=aim, k=k), _decision(aim, each), each["expected_loss"], Message("loss-unit", case=aim)]
        for aim, each in decisions.items()
    ]
    columns = [heading("aim", "text"), heading("decision", "text"), heading("expected-loss"), heading("loss", "text")]
    return Table(Message("decisions"), columns, rows, Message("decisions-caption"))


def _decision(aim: str, decided: dict[str, Any]) -> Message:
    if aim == "ranking":
        return Message("decision", case="order", order=decided["decision"])
    tied = len(decided["decision"]) > decided.get("k", 1)
    return Message("decision", case="tie" if tied else "options", options=decided["decision"])


def _loss_table(decisions: dict[str, Any], keys: list[str]) -> Table:
    columns = {
        "winner": heading("not-best", "percent"),
        "top_k": heading("not-in-top", "percent", k=decisions["top_k"]["k"]),
        "regret": heading("expected-regret"),
    }
    names = [name for name in columns if name in decisions]
    rows = [[key, *(decisions[name]["candidates"][key] for name in names)] for key in keys]
    return Table(Message("option-risks"), [heading("option", "option"), *(columns[name] for name in names)], rows)
