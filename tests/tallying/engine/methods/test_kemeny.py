import math

import numpy as np
import pytest

from tallying import formats
from tallying.engine import CountError, Profile, count
from tallying.engine.totals import Totals
from tests.support import DATA, EXPECTED, data_files, dinner, needs_data, profile
from tests.tallying.engine.every_order import all_places, distances, mixed_profile


def test_dinner_has_two_optimal_orders_at_distance_five():
    outcome = count(dinner(), "kemeny")
    assert outcome.ranking == [["sushi", "fried chicken"], ["pizza"], ["Indian"]]
    assert (outcome.details["distance"], outcome.details["optimal_orders"]) == (5, 2)
    assert outcome.details["order"][0] == outcome.lot[0]["order"][0]


def test_a_cycle_is_a_three_way_tie():
    outcome = count(profile("A>B>C", "B>C>A", "C>A>B"), "kemeny")
    assert outcome.winners == ["A", "B", "C"]
    assert outcome.details["optimal_orders"] == 3


def test_weights_that_balance_tie_despite_rounding():
    outcome = count(profile("A>B", "A>B", "B>A", weights=[0.1, 0.2, 0.3]), "kemeny")
    assert outcome.winners == ["A", "B"]


@pytest.mark.parametrize("size", range(2, 8))
@pytest.mark.parametrize("seed", range(5))
def test_matches_a_search_of_every_order(size, seed):
    ballots, places = mixed_profile(size, seed), all_places(size)
    apart = distances(places, Totals.of(ballots).pairwise)
    best = places[apart == apart.min()]
    outcome = count(ballots, "kemeny")
    assert (outcome.details["distance"], outcome.details["optimal_orders"]) == (apart.min(), len(best))
    assert set(outcome.winners) == {ballots.options[first] for first in best.argmin(axis=1)}
    assert [outcome.details["order"].index(key) for key in ballots.options] in best.tolist()
    for key, mean_place in zip(ballots.options, best.mean(axis=0), strict=True):
        assert outcome.scores[key] == pytest.approx(size - 1 - (0 if key in outcome.winners else mean_place))


def test_counts_every_order_when_all_are_optimal():
    outcome = count(Profile.from_rankings(np.array([range(16), range(15, -1, -1)])), "kemeny")
    assert outcome.details["optimal_orders"] == math.factorial(16)
    assert len(outcome.winners) == 16


def test_declines_more_than_twenty_options():
    with pytest.raises(CountError, match="at most 20 options"):
        count(Profile.from_rankings(np.arange(21)[None]), "kemeny")


def references(name):
    """What the reference says of each question in a file, where it has a Kemeny order of at most 20 options."""
    entry = EXPECTED[name].get("as_ranked_ballots", EXPECTED[name])
    questions = entry["questions"].values() if "questions" in entry else [entry]
    return [each for each in questions if each.get("kemeny") and each["num_alternatives"] <= 20]


@needs_data
@pytest.mark.parametrize("name", [name for name in data_files() if references(name)])
def test_matches_the_reference_on_public_files(name):
    election = formats.read((DATA / name).read_bytes(), name).election
    questions = sorted(election.questions, key=lambda question: len(question.profile.options))
    by_size = sorted(references(name), key=lambda reference: reference["num_alternatives"])
    for question, reference in zip(questions, by_size, strict=True):
        expected, outcome = reference["kemeny"], count(question.profile, "kemeny")
        assert outcome.details["distance"] == expected["score"]
        if "optimal_rankings" not in expected:
            assert question.profile.options[expected["one_optimal_ranking"][0] - 1] in outcome.winners
            continue
        assert outcome.details["optimal_orders"] == expected["num_optimal_rankings"]
        # A reader may number and name the options otherwise than the reference does, so they are matched by wins.
        wins = dict(zip(question.profile.options, Totals.of(question.profile).pairwise.sum(axis=1), strict=True))
        firsts = {order[0] - 1 for order in expected["optimal_rankings"]}
        assert sorted(wins[key] for key in outcome.winners) == sorted(sum(reference["pairwise"][at]) for at in firsts)
