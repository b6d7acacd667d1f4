import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tallying.engine import Ballot, CountError, Profile, entries
from tallying.engine.totals import SUMS, Totals
from tests.support import dinner, profile

OPTIONS = list("abcde")


@st.composite
def ballots(draw):
    shown = draw(st.permutations(range(5)))[: draw(st.integers(0, 5))]
    marks = {item: draw(st.integers(0, 2)) for item in shown[: draw(st.integers(0, 5))]}
    tiers = [sorted(item for item in marks if marks[item] == mark) for mark in sorted(set(marks.values()))]
    count, weight = draw(st.integers(1, 3)), draw(st.sampled_from([1.0, 0.1, 35.0]))
    return Ballot(tiers, shown=draw(st.sampled_from([None, shown])), count=count, weight=weight)


def wins_by_definition(cast, unranked):
    wins = np.zeros((5, 5))
    for ballot in cast:
        place = {item: tier for tier, tied in enumerate(ballot.tiers) for item in tied}
        if unranked == "last":
            place = dict.fromkeys(range(5) if ballot.shown is None else ballot.shown, 9) | place
        for a in place:
            for b in place:
                wins[a, b] += (place[a] < place[b]) * ballot.count * ballot.weight
    return wins


def dense(value):
    return value.toarray() if hasattr(value, "toarray") else value


@given(st.lists(ballots(), max_size=8), st.sampled_from(["last", "unknown"]))
def test_pairwise_counts_follow_the_definition_however_the_profile_is_arranged(cast, unranked):
    built = Profile.from_ballots(cast, OPTIONS, unranked=unranked)
    expected = wins_by_definition(cast, unranked)
    assert list(built) == cast
    assert Totals.of(built).pairwise == pytest.approx(expected)
    assert Totals.of(built.merged()).pairwise == pytest.approx(expected)
    assert Totals.of(built.select(["e", "a", "c"])).pairwise == pytest.approx(expected[[4, 0, 2]][:, [4, 0, 2]])


@given(st.lists(ballots(), max_size=5), st.lists(ballots(), max_size=5))
def test_totals_subtract_without_a_trace(kept, changed):
    both, gone, rest = (Totals.of(Profile.from_ballots(cast, OPTIONS)) for cast in (kept + changed, changed, kept))
    for name in SUMS:
        assert dense(getattr(both - gone, name)) == pytest.approx(dense(getattr(rest, name)))
    assert (both - gone).wins.nnz == rest.wins.nnz


def test_dinner():
    totals = Totals.of(dinner())
    assert totals.pairwise.tolist() == [[0, 2, 3, 3], [2, 0, 3, 4], [1, 1, 0, 4], [1, 0, 0, 0]]
    assert totals.places[0].tolist() == [2, 1, 0, 1]
    assert totals.condorcet_winner is None


def test_short_and_blank_ballots_are_kept():
    totals = Totals.of(profile("A", "A=B=C", ""))
    assert (totals.ballots, totals.blanks) == (3, 1)
    assert totals.pairwise.tolist() == [[0, 1, 1], [0, 0, 0], [0, 0, 0]]


def test_a_draw_adds_a_half_each_way_among_many_options():
    options = [str(number) for number in range(1500)]
    totals = Totals.of(profile("1=2", "1>2", options=options, shape="pairs"))
    assert (totals.wins[1, 2], totals.wins[2, 1], totals.wins.nnz) == (1.5, 0.5, 2)


def test_an_integer_array_is_read_like_lists_of_keys():
    built = Profile.from_rankings(np.array([[2, 0, 1], [1, -1, -1]]), ["a", "b", "c"])
    assert list(built) == list(profile("c>a>b", "b", options=["a", "b", "c"]))


def test_one_heavy_delegate_is_one_observation():
    assert profile("A>B", weights=[35]).evidence.tolist() == [1]
    assert profile("35: A>B").evidence.tolist() == [35]


@pytest.mark.parametrize(
    ("rankings", "message"),
    [([["a", "a"]], "twice"), ([["z"]], "not an option"), (np.array([[0, 7]]), "numbered from 0")],
)
def test_bad_rankings_are_refused(rankings, message):
    with pytest.raises(CountError, match=message):
        Profile.from_rankings(rankings, ["a", "b"])


@pytest.mark.parametrize("shape", ["ranking", "ratings"])
def test_many_ballots_merge_into_the_same_order_as_few(shape, monkeypatch):
    """A record's rows, and the draws that are made over them, depend on that order."""
    random, size = np.random.default_rng(0), 300
    items, marks = random.random((60, size)).argsort()[:, :20], random.integers(9, size=(60, 20)) / 4
    items[:30, :18], marks[:30] = np.arange(18), marks[0]
    items[:30, 18:] = np.arange(200, 260).reshape(30, 2)
    rows = random.integers(60, size=400)
    ballots = Profile.from_entries(
        list(map(str, range(size))),
        [20] * 400,
        items[rows].ravel(),
        marks[rows].ravel(),
        weights=1 + rows % 2,
        shape=shape,
    )
    few = list(ballots.merged())
    monkeypatch.setattr(entries, "FEW_ROWS", 0)
    assert list(ballots.merged()) == few
    assert (len(few), sum(ballot.count for ballot in few)) == (len(set(rows)), 400)
