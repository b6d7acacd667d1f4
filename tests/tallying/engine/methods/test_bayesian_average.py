import numpy as np
import pytest

from tallying.engine import Ballot, Profile, count


def rated(**ratings):
    ballots = [Ballot(values={index: value}) for index, values in enumerate(ratings.values()) for value in values]
    return Profile.from_ballots(ballots, list(ratings), shape="ratings")


def test_a_stated_prior():
    outcome = count(rated(niche=[10, 10], solid=[7, 9] * 50), "bayesian-average", prior_mean=7, prior_strength=10)
    assert outcome.scores == pytest.approx({"solid": 7.909, "niche": 7.5}, abs=5e-4)
    assert outcome.details["means"] == {"niche": 10, "solid": 8}
    assert outcome.details["counts"] == {"niche": 2, "solid": 100}


def test_two_enthusiasts_do_not_top_the_list_by_default():
    outcome = count(rated(niche=[10, 10], solid=[7, 9] * 50, weak=[5, 7] * 50), "bayesian-average")
    assert outcome.ranking == [["solid"], ["niche"], ["weak"]]
    assert np.diff(outcome.intervals["niche"]) > 3 * np.diff(outcome.intervals["solid"])


def test_options_that_differ_by_chance_alone_teach_a_strong_prior():
    random = np.random.default_rng(0)
    ballots = rated(**{f"o{index}": random.integers(1, 6, 30) for index in range(40)})
    assert count(ballots, "bayesian-average").details["prior_strength"] > 40


def test_an_unrated_option_is_last_even_on_a_scale_below_zero():
    outcome = count(rated(unseen=[], bad=[-2, -2], poor=[-1, -2]), "bayesian-average")
    assert outcome.ranking == [["poor"], ["bad"], ["unseen"]]


def test_identical_ratings_tie_and_claim_no_range():
    outcome = count(rated(a=[0.1] * 3, b=[0.1] * 7), "bayesian-average")
    assert (outcome.winners, outcome.intervals) == (["a", "b"], None)


def test_intervals_cover_the_true_means_nine_times_in_ten():
    random, covered = np.random.default_rng(1), []
    for _ in range(30):
        truth = {f"o{index}": mean for index, mean in enumerate(random.normal(6, 1, 20))}
        ballots = rated(**{key: random.normal(mean, 1.5, random.integers(1, 30)) for key, mean in truth.items()})
        covered += [
            low <= truth[key] <= high for key, (low, high) in count(ballots, "bayesian-average").intervals.items()
        ]
    assert 0.85 <= np.mean(covered) <= 0.95
