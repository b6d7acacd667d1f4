"""How sure a leaderboard is, and whether more judgments or only more prompts can make it sure enough."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy  # which loads `optimize`, 13 MB, only when it is used
from scipy.special import chdtri, stdtrit

from tallying.engine.arrays import Floats
from tallying.engine.crowd.pool import PoolFit
from tallying.engine.crowd.progress import MAX_GROWTH, claimed_tau
from tallying.engine.crowd.uncertainty import INTERVAL_REACH, MAX_DELETIONS, UPPER_END

# Fewer say too little of how prompts differ, so a job that has more of them goes on.
MIN_PROMPTS = 10


def needs_of(fit: PoolFit, judgments: int, prompts: int, on_offer: int, target: float) -> dict[str, Any]:
    """`prompts` have been judged, of those `on_offer`.

    What the jackknife over prompts finds beyond the other variances comes from systems being better at some prompts
    than at others. No number of judgments removes it; it falls in proportion to the prompts.
    """
    needs = {"accuracy": 0.0, "target": target, "needs": "judgments", "judgments_needed": None, "prompts_needed": None}
    if not fit.compared.any():
        return needs
    scores, variances = fit.scores[fit.compared], fit.covariance.diagonal()[fit.compared]
    needs["accuracy"] = round(accuracy := claimed_tau(scores, variances), 4)
    covered = is_covered(fit, prompts, on_offer)
    if prompts < min(on_offer, MIN_PROMPTS) or (accuracy >= target and not covered):
        return needs
    if accuracy >= target:
        return needs | {"needs": None, "judgments_needed": 0, "prompts_needed": 0}

    between = variances * _share_between_prompts(fit, prompts)
    available = max(on_offer, prompts)

    def growth_to_target(later: Callable[[float], Floats]) -> float | None:
        def surplus(growth: float) -> float:
            return claimed_tau(scores, later(growth)) - target

        return scipy.optimize.brentq(surplus, 1, MAX_GROWTH, rtol=0.01) if surplus(MAX_GROWTH) > 0 else None

    if growth := growth_to_target(lambda by: between / min(by, available / prompts) + (variances - between) / by):
        return needs | {"judgments_needed": max(math.ceil(judgments * (growth - 1)), 1), "prompts_needed": 0}
    if between.any() and (growth := growth_to_target(lambda by: variances / by)):
        return needs | {"needs": "prompts", "prompts_needed": max(math.ceil(prompts * growth) - available, 1)}
    # Too far off to say how many. The larger part of the doubt says what to get first.
    left = between.sum() * prompts / available
    return needs | {"needs": "prompts" if left > (variances - between).sum() else "judgments"}


def is_covered(fit: PoolFit, prompts: int, on_offer: int) -> bool:
    """Whether judgments link all the systems, on enough of the prompts."""
    return bool(fit.compared.all()) and len(np.unique(fit.group)) == 1 and prompts >= min(on_offer, MIN_PROMPTS)


def _share_between_prompts(fit: PoolFit, prompts: int) -> float:
    """One share for all systems, as each one's own jackknife is too noisy; 0 unless the excess is beyond chance."""
    if prompts < 2:
        return 0.0
    deletions = min(prompts, MAX_DELETIONS)
    widening = (stdtrit(deletions - 1, UPPER_END) / INTERVAL_REACH) ** 2
    within = max(fit.from_judgments[fit.compared].sum(), fit.from_workers[fit.compared].sum() / widening)
    excess = fit.from_prompts[fit.compared].sum() / widening / within
    freedom = (deletions - 1) * (fit.compared.sum() - 1)
    return float(1 - 1 / excess) if excess > chdtri(freedom, 1 - UPPER_END) / freedom else 0.0
