import numpy as np
import pytest
from scipy.special import ndtr

from tallying.engine import count
from tallying.engine.crowd import uncertainty
from tallying.engine.crowd.simulation import CROWDS, SimulatedCrowd


def test_the_better_of_two_follows_the_variance_of_their_gap():
    chances = uncertainty.chance_of_best(np.array([[0.3, -0.3]]), np.array([[0.25, 0.25]]))
    assert chances[0, 0] == pytest.approx(ndtr(0.6), abs=1e-3)


def test_close_leaders_are_told_apart_beside_a_vague_third():
    means, variances = np.array([[1.02, 1.0, 0.0]]), np.array([[1e-4, 2e-4, 2.0]])
    draws = np.random.default_rng(0).normal(means, np.sqrt(variances * 1.5), (200_000, 3))
    expected = np.bincount(draws.argmax(axis=1)) / len(draws)
    assert uncertainty.chance_of_best(means, variances)[0] == pytest.approx(expected, abs=0.005)


def test_the_variances_for_large_pools_are_near_the_exact_ones(monkeypatch):
    crowd = SimulatedCrowd(CROWDS["B"], 0)
    ballots = crowd.judge(crowd.true_scores(200), crowd.random_tasks(200, 1000, 4))

    def widths():
        intervals = count(ballots, "crowd").intervals
        return np.ptp([intervals[key] for key in ballots.options], axis=1)

    exact = widths()
    monkeypatch.setattr(uncertainty, "MAX_INVERTED", 100)
    assert 0 < np.abs(widths() / exact - 1).max() < 0.1
