import math
from statistics import NormalDist

import numpy as np
import pytest

from tallying.engine import Profile, count
from tallying.engine.models import plackett_luce, thurstone
from tests.support import needs_data, profile
from tests.tallying.engine.public_files import public_profile

MEANS, SDS = [1, 0.5, 0, -0.2], [1, 2, 0.5, 1]


@pytest.mark.parametrize(("order", "chance"), [([0, 1, 2, 3], 0.1036606), ([3, 1, 0, 2], 0.0113442)])
def test_the_probability_of_an_order(order, chance):
    assert thurstone.order_probability(MEANS, SDS, [[index] for index in order]) == pytest.approx(chance, abs=6e-8)


def test_two_options_follow_the_probit():
    scores = count(profile("3: A>B", "B>A"), "thurstone", estimate="mle").scores
    assert scores["A"] == -scores["B"] == pytest.approx(NormalDist().inv_cdf(0.75) / math.sqrt(2))


def test_free_variances_find_the_divisive_option():
    rankings = thurstone.sample(MEANS, SDS, 20_000, np.random.default_rng(0))
    outcome = count(Profile.from_rankings(rankings), "thurstone", variances="free")
    assert [outcome.scores[key] for key in "0123"] == pytest.approx(MEANS - np.mean(MEANS), abs=0.04)
    assert [outcome.details["sds"][key] for key in "0123"] == pytest.approx(SDS, rel=0.05)
    firsts = np.bincount(rankings[:, 0]) / len(rankings)
    assert [outcome.details["prediction"]["first"][key] for key in "0123"] == pytest.approx(firsts, abs=0.015)


def test_a_variance_that_runs_off_has_no_finite_mle():
    outcome = count(profile("5: A>B>C", "4: C>B>A"), "thurstone", variances="free", estimate="mle")
    assert "variance" in outcome.notes[0].message
    assert outcome.notes[0].code == "no-finite-mle"


def test_too_many_different_ballots_are_sampled_and_the_intervals_allow_for_it(monkeypatch):
    ballots = Profile.from_rankings(thurstone.sample(np.linspace(1, -1, 8), 1, 1_000, np.random.default_rng(0)))
    whole = count(ballots, "thurstone")
    monkeypatch.setattr(thurstone, "MOST_CELLS", 180_000)
    part = count(ballots, "thurstone")
    assert [note.code for note in part.notes] == ["sampled-ballots"]
    assert part.scores == pytest.approx(whole.scores, abs=0.2)
    assert np.diff(part.intervals["3"]) > 1.5 * np.diff(whole.intervals["3"])


@needs_data
@pytest.mark.parametrize(
    ("fit", "parameters", "expected"),
    [
        (plackett_luce.fit_mle, 8, -3028.30),
        (thurstone.fit_mle, 8, -3004.76),
        (lambda ballots: thurstone.fit_mle(ballots, "free"), 16, -2967.23),
    ],
)
def test_log_likelihoods_on_a_real_election(fit, parameters, expected):
    ballots = public_profile("preflib/tideman-a6.soi")
    fitted = fit(ballots)
    assert (fitted.parameters, fitted.finite, fitted.converged) == (parameters, True, True)
    assert fitted.log_likelihoods(ballots) @ ballots.counts == pytest.approx(expected, abs=0.005)
