"""Every utility model against first principles: enumeration, finite differences and its own sampler."""

import math
from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest

from tallying.engine import Ballot, Profile
from tallying.engine.models import plackett_luce, thurstone
from tallying.engine.models.likelihood import Likelihood
from tallying.engine.models.modes import Fit
from tallying.engine.models.observations import Observations
from tests.support import profile

MODELS = [plackett_luce.PlackettLuce, thurstone.EqualVariances, thurstone.FreeVariances]


def mixed(size):
    """Complete, top-k, tied, subset and pair ballots, with counts and weights."""
    ballots = [
        Ballot([[index] for index in range(7)], count=2),
        Ballot([[3], [1]], weight=2.5),
        Ballot([[3], [1], [0]]),
        Ballot([[0, 4], [2], [1, 5, 6]]),
        Ballot([[6], [0, 1, 2, 3, 4, 5], [7]]),
        Ballot([[2], [5]], shown=[5, 2]),
        Ballot([[7], [0, 2]], shown=[0, 1, 2, 4, 7]),
        Ballot([]),
    ]
    return Profile.from_ballots(ballots, [f"{index:02}" for index in range(size)])


def somewhere(model, ballots):
    likelihood = model(Observations.of(ballots))
    point = np.random.default_rng(1).normal(size=likelihood.size)
    point[likelihood.options :] *= 0.3
    return Fit(likelihood, point, finite=True, converged=True)


@pytest.mark.parametrize("size", [8, 18])
@pytest.mark.parametrize("model", MODELS)
def test_gradients_match_finite_differences(model, size):
    fit = somewhere(model, mixed(size))
    likelihood, nudges = fit.likelihood, 1e-5 * np.eye(len(fit.point))
    likelihood.fineness = 40  # a quadrature grid moves with the point, so differences also pick up its error
    up, down = (likelihood.evaluate(fit.point[:, None] + sign * nudges, with_gradient=False)[0] for sign in (1, -1))
    assert likelihood.evaluate(fit.point[:, None])[1][:, 0] == pytest.approx((up - down) / 2e-5, abs=2e-6)


def test_the_penalty_on_variances_has_the_right_gradient():
    likelihood = thurstone.FreeVariances(Observations.of(profile("A>B>C")))
    point, nudges = np.array([[0, 0, 0, 2.5, -0.3, -2]]).T, 1e-6 * np.eye(6)
    up, down = (likelihood.penalty(point + sign * nudges)[0] for sign in (1, -1))
    assert up.max() < 0
    assert likelihood.penalty(point)[1][:, 0] == pytest.approx((up - down) / 2e-6, abs=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_rows_add_up_to_the_whole_and_a_blank_adds_nothing(model):
    ballots = mixed(8)
    fit = somewhere(model, ballots)
    rows = fit.log_likelihoods(ballots.select(ballots.options[::-1]))
    assert rows @ ballots.evidence == pytest.approx(fit.likelihood.log_likelihood(fit.point))
    assert rows[-1] == 0


@pytest.mark.parametrize("tiers", [["AB", "C", "DEF"], ["A", "BCD", "E", "F"], ["F", "ABCD", "E"], ["ABCDE", "F"]])
@pytest.mark.parametrize("model", MODELS)
def test_a_tie_is_the_sum_of_the_orders_that_it_allows(model, tiers):
    tied = Profile.from_rankings([[list(tier) for tier in tiers]], list("ABCDEF"))
    orders = [[key for tier in order for key in tier] for order in product(*map(permutations, tiers))]
    fit = somewhere(model, tied)
    total = np.logaddexp.reduce(fit.log_likelihoods(Profile.from_rankings(orders, tied.options)))
    assert fit.log_likelihoods(tied)[0] == pytest.approx(total, abs=1e-7 if model is MODELS[0] else 1e-4)


@pytest.mark.parametrize("tied", [2, 7, 40])
@pytest.mark.parametrize("model", MODELS[:2])
def test_a_tier_of_equal_options_counts_its_orders(model, tied):
    keys = [f"{index:02}" for index in range(tied + 2)]
    ballots = Profile.from_rankings([[keys[0], keys[1:-1], keys[-1]]])
    found = model(Observations.of(ballots)).log_likelihood(np.zeros(len(keys)))
    assert found == pytest.approx(-math.log((tied + 1) * (tied + 2)), abs=1e-3)


@pytest.mark.parametrize("model", MODELS)
def test_sampled_ballots_come_as_often_as_their_likelihood_says(model):
    orders = list(permutations(range(4)))
    every = Profile.from_rankings(np.array(orders))
    fit = somewhere(model, every)
    drawn = fit.sample(40_000, np.random.default_rng(0))
    counts = Counter(map(tuple, drawn.tolist()))
    assert [counts[order] / 40_000 for order in orders] == pytest.approx(np.exp(fit.log_likelihoods(every)), abs=0.007)
    assert (drawn == fit.sample(40_000, np.random.default_rng(0))).all()


@pytest.mark.parametrize("size", [8, 18])
def test_plackett_luce_curvature_is_the_diagonal_of_the_information(size):
    ballots = mixed(size).take(np.array([0, 1, 2, 5]))
    fit = somewhere(plackett_luce.PlackettLuce, ballots)
    assert fit.likelihood.curvature(fit.point) == pytest.approx(fit.likelihood.information(fit.point).diagonal(), 1e-5)


def test_plackett_luce_takes_weights_too_far_apart_for_floats():
    likelihood = plackett_luce.PlackettLuce.of(Profile.from_rankings([[f"{index:02}" for index in range(40)]]))
    values, gradients = likelihood.evaluate(50.0 * np.column_stack([-np.arange(40), np.arange(40)]))
    assert values == pytest.approx([0, -50 * 40 * 39 / 2], abs=1e-6)
    assert gradients[:, 1] == pytest.approx([1] * 39 + [-39])


def test_a_thinned_sample_stands_for_all_the_ballots_and_keeps_a_rare_option():
    rankings = plackett_luce.sample(np.ones(20), 3_000, np.random.default_rng(0))[:, :4]
    rankings[0, 0] = 20
    observed = Observations.of(Profile.from_rankings(rankings))
    few = observed.thinned(0.2)
    assert sum(len(part.rows) for part in few.rankings) < 700
    assert few.appearances == pytest.approx(observed.appearances, rel=0.35)
    assert 450 < observed.sampled(0.2).ballots < 700


def test_the_information_of_pairs_is_the_one_that_differences_give():
    pairs = Profile.from_rankings(np.array([[0, 1], [1, 0], [0, 1], [2, 1], [3, 0]]), shape="pairs")
    model, point = plackett_luce.PlackettLuce.of(pairs), np.array([0.3, -1, 2, 0])
    assert model.information(point) == pytest.approx(Likelihood.information(model, point), abs=1e-7)


@pytest.mark.parametrize("spread", [1, 60, 400])
@pytest.mark.parametrize("size", [8, 30])
def test_the_quick_gradient_and_curvature_on_many_pairs_are_the_plain_ones(size, spread, monkeypatch):
    random = np.random.default_rng(0)
    pairs = [Ballot([[a], [b]], shown=[a, b]) for a, b in random.random((200, size)).argsort()[:, :2].tolist()]
    likelihood = plackett_luce.PlackettLuce.of(Profile.from_ballots([*pairs, *mixed(size)], mixed(size).options))
    point = spread * random.uniform(-1, 1, size)
    gradient, curvature = likelihood.evaluate(point[:, None])[1][:, 0], likelihood.curvature(point)
    monkeypatch.setattr(plackett_luce, "MANY_PAIRS", 0)
    assert likelihood.gradient(point) == pytest.approx(gradient, abs=1e-11)
    assert likelihood.curvature(point) == pytest.approx(curvature, abs=1e-11)
