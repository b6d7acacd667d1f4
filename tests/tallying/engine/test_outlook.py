import pytest

from tallying.engine import CountError, count
from tallying.engine.outlook import chance_of_run
from tests.support import profile


def verdict(*lines, **settings):
    return count(profile(*lines, **settings), "plackett-luce").details["settled"]


def test_a_prediction_allows_for_doubt_about_the_support():
    assert chance_of_run(10, 4, 2) == pytest.approx(11 / 16 * 12 / 17)
    assert round(chance_of_run(10, 4, 2), 4) == 0.4853
    with pytest.raises(CountError, match="negative"):
        chance_of_run(10, -4, 2)


@pytest.mark.parametrize("lines", [["3: A>B"], ["3: A>B>C>D>E>F"], ["3: A>B", "50:", "50: A=B"]])
def test_three_ballots_never_sound_sure(lines):
    found = verdict(*lines)
    assert not found["settled"]
    assert found["more_ballots"] >= 3
    assert "very few ballots" in found["message"]


def test_one_heavy_voter_settles_nothing():
    assert not verdict("A>B", "B>A", weights=[500, 1])["settled"]


def test_a_tie_reads_as_a_tie():
    found = verdict("400: A>B>C", "400: B>A>C")
    assert (found["settled"], found["more_ballots"]) == (False, None)
    assert "“A” and “B” are tied" in found["message"]


def test_a_hair_of_a_lead_is_too_close_to_tell():
    assert verdict("50001: A>B", "50000: B>A")["more_ballots"] is None


def test_a_clear_lead_is_settled():
    assert verdict("70: A>B", "30: B>A") == {
        "settled": True,
        "more_ballots": 0,
        "message": "Settled: the chance that “A” is the best option is over 99%.",
    }


def test_the_ballots_asked_for_would_settle_it_and_far_fewer_would_not():
    def at(factor):
        return verdict(f"{round(22 * factor)}: A>B>C", f"{round(18 * factor)}: B>A>C")

    factor = 1 + at(1)["more_ballots"] / 40
    assert at(factor * 1.1)["settled"]
    assert not at(factor * 0.7)["settled"]
