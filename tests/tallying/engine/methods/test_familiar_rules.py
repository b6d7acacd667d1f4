import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tallying.engine import CountError, Profile, count
from tallying.engine.lot import Lot
from tests.support import profile

RULES = ["plurality", "borda", "irv", "stv", "schulze", "ranked-pairs"]
CENTRIST = ["2: X>MX>M", "MX>M>X", "2: M>MX>X"]


def rounds(outcome):
    return outcome.explanations[0].rounds


def codes(outcome):
    return [note.code for note in outcome.notes]


@pytest.mark.parametrize(
    ("method", "winners"),
    [("plurality", ["X", "M"]), ("irv", ["M"]), ("borda", ["MX"]), ("schulze", ["MX"]), ("ranked-pairs", ["MX"])],
)
def test_the_rules_disagree_about_a_centrist(method, winners):
    outcome = count(profile(*CENTRIST), method)
    assert outcome.winners == winners
    assert ("condorcet-winner-differs" in codes(outcome)) == (winners != ["MX"])


@pytest.mark.parametrize("method", RULES)
@pytest.mark.parametrize("weights", [[0.1, 0.2, 0.3], [1e8 + 0.1, 1e8 + 0.2, 2e8 + 0.3], [1e15, 2e15, 3e15]])
def test_weights_add_up_exactly(method, weights):
    assert count(profile("A>B", "A>B", "B>A", weights=weights), method).ranking == [["A", "B"]]


@pytest.mark.parametrize("method", RULES)
def test_one_vote_in_billions_decides(method):
    assert count(profile("5000000001: A>B", "5000000000: B>A"), method).ranking == [["A"], ["B"]]


@pytest.mark.parametrize("method", RULES)
def test_a_cycle_is_a_stated_tie(method):
    outcome = count(profile("A>B>C", "B>C>A", "C>A>B"), method)
    assert outcome.ranking == [["A", "B", "C"]]
    assert "tie" in codes(outcome)


def test_plurality_splits_a_tie_for_first():
    assert count(profile("3: A=B=C", "2: A=B", "D"), "plurality").scores == {"A": 2, "B": 2, "C": 1, "D": 1}


def test_borda_shares_the_points_of_tied_and_unranked_places():
    assert count(profile("A", "A=B>C>D", ""), "borda").scores == {"A": 5.5, "B": 3.5, "C": 2, "D": 1}


def test_borda_on_matches_is_wins_less_losses():
    assert count(profile("2: a>b", "b=c", shape="pairs"), "borda").scores == {"a": 2, "c": 0, "b": -2}


def test_irv_ends_a_ballot_before_its_first_tie():
    outcome = count(profile("4: A", "3: B", "2: C>B=D>A", "A=B>C"), "irv")
    assert rounds(outcome)[-1].totals == {"A": 4, "B": 3}
    assert rounds(outcome)[-1].exhausted == 2
    assert "ballots-cut-short" in codes(outcome)


def test_irv_breaks_a_tie_by_the_earlier_round():
    outcome = count(profile("5: A", "3: B>C", "2: C>B", "D>C"), "irv")
    assert [each.eliminated for each in rounds(outcome)] == [["D"], ["C"], ["B"], []]
    assert outcome.lot is None


@pytest.mark.parametrize("seed", "abcdef")
def test_irv_names_all_that_a_draw_could_elect_and_the_one_that_this_draw_did(seed):
    outcome = count(profile("A>B>C", "B>C>A", "C>A>B"), "irv", lot=seed)
    assert rounds(outcome)[0].eliminated == Lot(seed).order("ABC")[-1:]
    assert outcome.winners == ["A", "B", "C"]
    assert outcome.notes[0].message.endswith(f"the lot picks “{rounds(outcome)[-1].elected[0]}”.")


def test_irv_does_not_name_an_option_that_no_draw_could_elect():
    assert count(profile("A>B", "B>A", "C"), "irv").ranking == [["A", "B"], ["C"]]


def test_irv_follows_the_lot_alone_when_the_draws_are_too_many():
    outcome = count(profile("3: A", *(f"X{index}" for index in range(30))), "irv")
    assert outcome.winners == ["A"]
    assert "order-by-lot" in codes(outcome)


def test_stv_passes_on_a_surplus_at_five_decimals():
    outcome = count(profile("7: A>B", "2: B", "4: C"), "stv", seats=2)
    assert outcome.explanations[0].quota == 5
    assert rounds(outcome)[1].totals == {"A": 5, "B": 3.99997, "C": 4}
    assert outcome.winners == ["A", "C"]


def test_stv_fills_exactly_its_seats_by_lot():
    ballots = profile("5: A", "2: B", "2: C")
    assert {tuple(count(ballots, "stv", seats=2, lot=seed).winners) for seed in "abcdef"} == {("A", "B"), ("A", "C")}
    assert count(ballots, "stv", seats=2).ranking == [["A"], ["B", "C"]]


def test_stv_takes_weights_that_sum_to_one():
    outcome = count(profile("A>B", "C", weights=[0.75, 0.25]), "stv", seats=2)
    assert outcome.winners == ["A", "B"]


def test_stv_refuses_more_seats_than_options():
    with pytest.raises(CountError, match=r"more seats \(3\) than options \(2\)"):
        count(profile("A>B"), "stv", seats=3)


@cache
def winners_of_every_order(waiting, above=frozenset((index, index) for index in range(5))):
    """`waiting` holds (margin, winner, loser)."""
    if not waiting:
        return set(range(5)) - {b for a, b in above if a != b}
    winners = set()
    for margin, a, b in waiting:
        if margin == max(waiting)[0]:
            locked = {(x, y) for x, via in above if via == a for start, y in above if start == b}
            winners |= winners_of_every_order(waiting - {(margin, a, b)}, above if (b, a) in above else above | locked)
    return winners


@settings(max_examples=80)
@given(st.lists(st.sampled_from([-3, -2, -1, 0, 1, 2, 3]), min_size=10, max_size=10).filter(any))
def test_ranked_pairs_finds_the_winners_under_every_order_of_equal_margins(margins):
    pairs = zip(itertools.combinations(range(5), 2), margins, strict=True)
    wins = {pair if margin > 0 else pair[::-1]: abs(margin) for pair, margin in pairs if margin}
    waiting = frozenset((margin, *pair) for pair, margin in wins.items())
    expected = {str(index) for index in winners_of_every_order(waiting)}
    ballots = Profile.from_rankings(np.array(list(wins)), counts=list(wins.values()), shape="pairs")
    assert set(count(ballots, "ranked-pairs").winners) == expected & {str(index) for pair in wins for index in pair}


def test_ranked_pairs_finishes_on_many_equal_margins():
    ballots = np.random.default_rng(0).random((3, 60)).argsort(axis=1)
    outcome = count(Profile.from_rankings(np.column_stack([np.full(3, 60), ballots])), "ranked-pairs")
    assert outcome.winners == ["60"]
    assert codes(outcome) == ["equal-margins"]
    assert len(outcome.scores) == 61
