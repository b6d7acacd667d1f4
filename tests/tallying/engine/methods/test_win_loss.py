from tallying.engine import count
from tests.support import profile


def test_a_draw_is_half_a_point_and_neither_won_nor_lost():
    outcome = count(profile("2: a>b", "b>a", "3: b=c", "c>a", shape="pairs"), "win-loss")
    assert outcome.scores == {"b": 2.5, "c": 2.5, "a": 2}
    assert outcome.details["records"]["b"] == {"played": 6, "won": 1, "drawn": 3, "lost": 2}
    assert "uneven-schedule" in [note.code for note in outcome.notes]


def test_a_round_in_progress_is_not_an_uneven_schedule():
    assert count(profile("a>b", "a>c", shape="pairs"), "win-loss").notes == []


def test_notes_speak_of_matches_and_leave_names_alone():
    outcome = count(profile("a>b", options=["a", "b", "Ballot options"], shape="pairs"), "win-loss")
    assert [note.message for note in outcome.notes] == ["No match compares “Ballot options” with another team."]
