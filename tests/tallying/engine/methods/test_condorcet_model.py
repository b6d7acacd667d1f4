from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import softmax

from tallying.engine import Profile, count
from tallying.engine.models import verdicts
from tallying.engine.models.dispersion import evidence_wins
from tests.support import dinner, profile
from tests.tallying.engine.every_order import mixed_profile, place_chances


def truth_of(size, forward):
    truth = np.zeros((size, size), bool)
    for (a, b), a_wins in zip(combinations(range(size), 2), forward, strict=True):
        truth[(a, b) if a_wins else (b, a)] = True
    return truth


def test_dinner():
    outcome = count(dinner(), "condorcet-model", dispersion=0.5)
    expected = {"fried chicken": 0.376471, "sushi": 0.32, "pizza": 0.037647, "Indian": 0.000692}
    assert outcome.p_best == pytest.approx(expected, abs=1e-6)
    assert outcome.ranking == [[key] for key in expected]
    assert outcome.details["p_no_best"] == pytest.approx(1 - sum(expected.values()), abs=1e-5)


def test_a_firm_cycle_has_no_best_option():
    outcome = count(profile("900: A>B>C", "900: B>C>A", "900: C>A>B"), "condorcet-model")
    assert outcome.winners == ["A", "B", "C"]
    assert outcome.details["p_no_best"] == pytest.approx(1)
    assert "no-best" in [note.code for note in outcome.notes]


@pytest.mark.parametrize("size", range(2, 6))
def test_the_posterior_matches_a_sum_over_every_set_of_verdicts(size):
    ballots = mixed_profile(size, size)
    wins = evidence_wins(ballots)
    truths = np.array([truth_of(size, each) for each in product([0, 1], repeat=size * (size - 1) // 2)])
    nodes, weights = np.polynomial.legendre.leggauss(200)
    dispersions, errors = (nodes + 1) / 2, (truths * wins.T).sum(axis=(1, 2))
    joint = softmax(np.outer(errors, np.log(dispersions)) - wins.sum() * np.log1p(dispersions) + np.log(weights))
    outcome = count(ballots, "condorcet-model")
    places = [outcome.details["places"][key] for key in ballots.options]
    assert places == pytest.approx(place_chances(truths.sum(axis=1), joint.sum(axis=1)), abs=1e-7)
    assert outcome.details["dispersion"] == pytest.approx(joint.sum(axis=0) @ dispersions, abs=1e-7)
    agrees = np.where(truths[:, 0, 1, None], 1, dispersions) / (1 + dispersions)
    assert outcome.details["prediction"]["above"]["A"]["B"] == pytest.approx((joint * agrees).sum(), abs=1e-7)


@pytest.mark.parametrize("estimate", ["mle", "map"])
def test_the_point_estimates_follow_the_majorities(estimate):
    outcome = count(dinner(), "condorcet-model", estimate=estimate)
    assert outcome.scores == {"sushi": 2.5, "fried chicken": 2.5, "pizza": 1, "Indian": 0}
    assert outcome.details["dispersion"] == pytest.approx(5 / 19, abs=1e-5)
    assert outcome.p_best is None


def test_a_heavy_voter_is_one_observation():
    heavy = count(profile("A>B>C", weights=[35]), "condorcet-model")
    assert heavy.p_best == pytest.approx(count(profile("A>B>C"), "condorcet-model").p_best)


def test_intervals_cover_and_p_best_is_calibrated():
    rng, covered, stated, happened = np.random.default_rng(0), [], [], []
    for _ in range(150):
        truth = truth_of(4, rng.random(6) < 0.5)
        ballots = Profile.from_rankings(verdicts.sample(truth, rng.random(), 5, rng), shape="pairs")
        outcome, places = count(ballots, "condorcet-model"), truth.sum(axis=0) + 1
        for key, (best, worst) in outcome.details["place_intervals"].items():
            covered.append(best <= places[int(key)] <= worst)
        stated.append(outcome.p_best[outcome.winners[0]])
        happened.append(places[int(outcome.winners[0])] == 1)
    assert np.mean(covered) >= 0.85
    stated = np.array(stated)
    assert abs((stated - happened).sum()) < 3 * np.sqrt(stated @ (1 - stated))
