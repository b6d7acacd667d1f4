import itertools

import numpy as np
import pytest

from tallying.engine import Ballot, Profile, count
from tests.support import dinner, profile


def codes(outcome):
    return [note.code for note in outcome.notes]


def matches(winners, losers, size, counts=None):
    options = [str(index) for index in range(size)]
    return Profile.from_rankings(np.column_stack([winners, losers]), options, counts=counts, shape="pairs")


def shares(outcome, size):
    return np.array([outcome.scores[str(index)] for index in range(size)])


def test_dinner():
    outcome = count(dinner())
    assert list(outcome.scores) == ["fried chicken", "sushi", "pizza", "Indian"]
    assert list(outcome.scores.values()) == pytest.approx(np.array([201, 165, 71, 15]) / 452, abs=1e-14)
    assert np.full(4, 0.25) @ outcome.details["transition"] == pytest.approx([1 / 3, 0.375, 0.25, 1 / 24])
    assert [block["type"] for block in outcome.to_json()["explanations"]] == ["graph", "matrix"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["2: X>MX>M", "MX>M>X", "2: M>MX>X"], {"X": 1 / 4, "MX": 3 / 7, "M": 9 / 28}),
        (["60: A", "30: B", "10: C"], {"A": 0.6, "B": 0.3, "C": 0.1}),
        (["3: A>B>C", "A>C>B"], {"A": 1, "B": 0, "C": 0}),
        (["A=B>C"], {"A": 0.5, "B": 0.5, "C": 0}),
        (["2: A>B>C", "B>C>A"], {"A": 1 / 2, "B": 2 / 5, "C": 1 / 10}),
        (["A>C", "C>A", "A>C"], {"A": 2 / 3, "C": 1 / 3}),
        (
            ["6: A>B>C>D>E", "4: B>C>D>E>A"],
            {"A": 0.272727, "B": 0.522727, "C": 0.120629, "D": 0.053613, "E": 0.030303},
        ),
    ],
)
def test_known_shares(lines, expected):
    assert count(profile(*lines)).scores == pytest.approx(expected, abs=1e-6)


def test_being_shown_often_earns_nothing():
    outcome = count(profile("50: A>B", "50: B>A", "5: B>C", "5: C>B", unranked="unknown"))
    assert outcome.winners == ["A", "B", "C"]


def test_options_at_zero_are_ordered_by_counting_again():
    outcome = count(profile("3: A>B>C", "A>C>B", options=["C", "B", "A"]))
    assert outcome.ranking == [["A"], ["B"], ["C"]]
    assert codes(outcome) == ["zero-shares"]


def test_a_winless_option_gets_a_finite_score():
    outcome = count(profile("a>b", "a>c", "b>c", shape="pairs"))
    assert list(outcome.scores.items()) == [("a", 1), ("b", 0), ("c", 0)]


def test_an_option_that_nobody_ranked_is_last_with_no_share():
    outcome = count(profile("2: A>B", "B>A", options=["C", "A", "B"]))
    assert outcome.ranking == [["A"], ["B"], ["C"]]
    assert outcome.scores["C"] == 0


def test_passing_over_a_majority_is_noted():
    outcome = count(profile("6: A>B>C>D>E", "4: B>C>D>E>A"))
    assert codes(outcome) == ["condorcet-winner-differs", "majority-choice-differs"]


def test_a_cycle_ties_with_the_same_lot_in_any_order():
    orders = itertools.permutations(["A>B>C", "B>C>A", "C>A>B"])
    outcomes = [count(profile(*lines)) for lines in orders]
    assert all(sorted(each.winners) == ["A", "B", "C"] and "tie" in codes(each) for each in outcomes)
    assert all(each.lot == outcomes[0].lot and len(set(each.scores.values())) == 1 for each in outcomes)


def test_groups_that_never_met_are_noted_and_an_unmet_option_is_set_aside():
    outcome = count(profile("3: A>B", "B>A", "C>D", options=list("ABCDE"), shape="pairs"))
    assert outcome.scores == pytest.approx({"A": 3 / 8, "B": 1 / 8, "C": 1 / 2, "D": 0, "E": 0})
    assert codes(outcome) == ["zero-shares", "separate-groups", "never-compared"]
    assert outcome.ranking[-2:] == [["D"], ["E"]]


def test_points_give_each_voter_an_equal_say():
    ballots = [Ballot(values={0: 90, 1: 10}), Ballot(values={1: 1})]
    outcome = count(Profile.from_ballots(ballots, list("ABC"), shape="points"))
    assert outcome.scores == pytest.approx({"A": 0.45, "B": 0.55, "C": 0})
    assert outcome.details["transition"][2] == pytest.approx([0.45, 0.55, 0])


@pytest.mark.parametrize(("size", "played", "ordered"), [(8, 9, False), (130, 190, False), (130, 250, True)])
def test_a_reducible_chain_gives_its_limit_from_a_uniform_start(size, played, ordered):
    pairs = np.random.default_rng(size).random((played, size)).argsort(axis=1)[:, :2]
    winners, losers = (np.sort(pairs, axis=1) if ordered else pairs).T
    outcome = count(matches(winners, losers, size))
    moves = np.zeros((size, size))
    np.add.at(moves, (losers, winners), 1 / played)
    left, expected = np.unique(pairs), []
    while len(left):
        step = moves[np.ix_(left, left)]
        limit = np.linalg.matrix_power(step + np.diag(1 - step.sum(axis=1)), 2**22).mean(axis=0)
        limit = (limit / limit.sum()).round(8)
        if not expected:
            assert shares(outcome, size)[left] == pytest.approx(limit, abs=1e-7)
        expected += [[str(index) for index in left[limit == share]] for share in np.unique(limit[limit > 0])[::-1]]
        left = left[limit == 0]
    assert outcome.ranking[: len(expected)] == expected


@pytest.mark.parametrize("size", [90, 3_000])
def test_a_ladder_keeps_its_order_however_small_the_shares(size):
    upper, lower = np.arange(size - 1), np.arange(1, size)
    outcome = count(matches([*upper, *lower], [*lower, *upper], size, np.repeat([10_000, 1], size - 1)))
    assert outcome.ranking == [[str(index)] for index in range(size)]
    assert outcome.scores["50"] / outcome.scores["0"] == pytest.approx(1e-200, rel=1e-9, abs=0)


@pytest.mark.parametrize(("size", "leagues"), [(10_000, 1), (2_400, 2)])
def test_many_options_are_solved_sparsely(size, leagues):
    random = np.random.default_rng(1)
    strength, span = random.integers(1, 10, size), size // leagues
    home = np.repeat(np.arange(size), 8)
    away = home // span * span + (home + random.integers(1, span, len(home))) % span
    home, away = np.append(home, 0), np.append(away, size - 1)
    winners, losers = np.concatenate([home, away]), np.concatenate([away, home])
    outcome = count(matches(winners, losers, size, strength[winners]))
    assert shares(outcome, size) == pytest.approx(strength / strength.sum(), rel=1e-8)
    assert "transition" not in outcome.details
