"""Scores and workers' classes, each fitted in turn to the other."""

from dataclasses import dataclass, replace

import numpy as np

from tallying.engine.crowd.choices import Choices, Floats, Indices, Surface, fit_scores
from tallying.engine.crowd.judgments import Judgments
from tallying.engine.crowd.uncertainty import score_variances
from tallying.engine.crowd.workers import (
    CAREFUL,
    GOLD_GAPS,
    GRADES,
    KEEPS_ORDER,
    MIRRORED,
    RANDOM,
    STATES,
    Crowd,
    evidence,
    learn_shares,
    posterior,
)

FOLDS = 10
# A small job can afford more folds, down to one worker in each.
FOLD_BUDGET = 20_000
MAX_ROUNDS = 8
MAX_SPREAD_STEPS = 10
STEADY = 0.02
EXACT = 1e-7


@dataclass(frozen=True, eq=False)
class Estimate:
    scores: Floats
    variances: Floats
    spread: float
    crowd: Crowd
    weighed: Choices
    agreement: float  # log-odds that workers agree with each other, against that they answer at random


def estimate(judgments: Judgments) -> Estimate:
    """The same judgments always give the same estimate: no earlier result and no random draw has a part in it."""
    choices, workers = judgments.choices, len(judgments.excluded)
    on_gold = judgments.is_gold[choices.picks]
    golds = {gap: _gold_evidence(judgments, choices.where(on_gold), gap) for gap in GOLD_GAPS}
    ordinary = choices.where(~on_gold)
    scores, spread = np.zeros(choices.size), 1.0
    table = evidence(ordinary, scores, scores, workers)
    crowd = _classify(judgments, table, golds)
    for _ in range(MAX_ROUNDS if judgments.counted.any() else 0):
        weighed = crowd.weigh(choices)
        scores, spread = _fit_with_spread(judgments, weighed, crowd, scores, spread)
        table = _held_out_evidence(judgments, ordinary, weighed, scores, spread)
        before, crowd = crowd, _classify(judgments, table, golds)
        if np.abs(crowd.mean_skill - before.mean_skill)[judgments.counted].mean() < STEADY:
            break
    weighed = crowd.weigh(choices)
    scores, spread = _fit_with_spread(judgments, weighed, crowd, scores, spread)
    scores = fit_scores(weighed, spread, scores, EXACT).scores
    variances = _variances(judgments, weighed, crowd, scores, spread)
    crowd = _with_excluded(judgments, crowd, scores, variances)
    return Estimate(scores, variances, spread, crowd, weighed, _agreement(table[judgments.counted], crowd.shares))


def deal(judgments: Judgments, parts: int) -> Indices:
    """By worker: a part, dealt in order of workload so that the parts are even; -1 if not counted."""
    counted = np.flatnonzero(judgments.counted)
    part = np.full(len(judgments.counted), -1)
    part[counted[np.argsort(-judgments.answered[counted], kind="stable")]] = np.arange(len(counted)) % parts
    return part


def _held_out_evidence(
    judgments: Judgments, ordinary: Choices, weighed: Choices, scores: Floats, spread: float
) -> Floats:
    """Judges each fold of workers by the others' scores; in sparse data anyone agrees with a fit to their own answers."""
    fold = deal(judgments, max(FOLDS, FOLD_BUDGET // len(judgments.choices.items)))
    table = np.zeros((len(fold), STATES))
    for held in range(fold.max() + 1):
        others = replace(weighed, weight=weighed.weight * (fold[weighed.worker] != held))
        fit = fit_scores(others, spread, scores)
        table += evidence(ordinary.where(fold[ordinary.worker] == held), fit.scores, 1 / fit.precision, len(fold))
    return table


def _gold_evidence(judgments: Judgments, choices: Choices, gap: float) -> Floats:
    return evidence(choices, gap * judgments.gold, np.zeros(choices.size), len(judgments.excluded))


def _classify(judgments: Judgments, table: Floats, golds: dict[float, Floats]) -> Crowd:
    """Also tries the scores upside down. Gold decides between the two; without it, the prior sides with the majority."""
    counted = judgments.counted
    gaps = GOLD_GAPS if judgments.is_gold.any() else GOLD_GAPS[:1]
    trials = [(way + golds[gap], gap) for way in (table, table[:, MIRRORED]) for gap in gaps]
    learned = [learn_shares(trial[counted]) for trial, _ in trials]
    best = int(np.argmax([round(fit, 6) for _, fit in learned]))
    (table, gap), (shares, _) = trials[best], learned[best]
    states = posterior(table, shares)[0]
    # Skill and spread trade off exactly, so one of them must be pinned.
    careful = states[counted, CAREFUL].sum(axis=0) + shares[CAREFUL]
    scale = float(careful @ GRADES / careful.sum()) if counted.any() else 1.0
    states[-1] = np.eye(STATES)[CAREFUL][GRADES == 1]  # ballots without an id are taken at their word
    return Crowd(states, shares, gap, scale)


def _with_excluded(judgments: Judgments, crowd: Crowd, scores: Floats, variances: Floats) -> Crowd:
    """Excluded workers are judged like the rest, so that a requester can see whether to restore them."""
    choices, gold = judgments.excluded_choices, judgments.is_gold
    known = np.where(gold, crowd.gold_gap * judgments.gold, scores)
    table = evidence(choices, known, np.where(gold, 0, variances), len(judgments.excluded))
    return replace(crowd, states=np.where(judgments.excluded[:, None], posterior(table, crowd.shares)[0], crowd.states))


def _fit_with_spread(
    judgments: Judgments, weighed: Choices, crowd: Crowd, scores: Floats, spread: float
) -> tuple[Floats, float]:
    """MacKay's fixed point for the prior's spread, under log spread ~ N(0, 1)."""
    items = judgments.compared & ~judgments.is_gold
    questions = len(np.unique(judgments.question[items]))
    for _ in range(MAX_SPREAD_STEPS):
        scores = fit_scores(weighed, spread, scores).scores
        variances = _variances(judgments, weighed, crowd, scores, spread)
        measured = max(items.sum() - questions - variances[items].sum() / spread**2, 0)
        before, spread = spread, _likeliest_spread(float(scores[items] @ scores[items]), measured)
        if abs(np.log(spread / before)) < STEADY:
            break
    return scores, spread


def _likeliest_spread(squares: float, measured: float) -> float:
    """Solves squares / spread² = measured + log spread, within 0.05 to 20."""
    logs = np.linspace(-3, 3, 241)
    return float(np.exp(np.interp(0, measured + logs - squares * np.exp(-2 * logs), logs)))


def _variances(judgments: Judgments, weighed: Choices, crowd: Crowd, scores: Floats, spread: float) -> Floats:
    doubted = replace(weighed, weight=weighed.weight * crowd.certainty[weighed.worker])
    return score_variances(judgments, Surface(doubted, scores, spread).hessian(), spread)


def _agreement(table: Floats, shares: Floats) -> float:
    careless = np.maximum(table[:, RANDOM], table[:, KEEPS_ORDER] + np.log(shares[KEEPS_ORDER]))
    # Each agreement is seen twice, once from either worker's side.
    return float((posterior(table, shares)[1] - careless).sum() / 2)
