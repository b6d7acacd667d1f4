import pytest

from tallying.engine import Ballot, Election, Profile, Question
from tallying.formats import write
from tests.tallying.formats.samples import ballots, lines, only_question, refusal, skipped


@pytest.mark.parametrize(
    "text",
    [
        "home,away,result\na,b,10-9\nb,c,0 : 0\nc,a,1–3",
        "Home team;Away team;Home goals;Away goals\na;b;10;9\nb;c;0,5;0,5\nc;a;1;3",
        "home,away,home_score,away_score,winner\na,b,1,1,a\nb,c,2,2,\nc,a,0,1,a",
        "Season 2026\n\nwhite,black,score\na,b,1-0\nb,c,½-½\nc,a,0-1",
    ],
)
def test_the_higher_score_wins(text):
    assert ballots(text) == ["a>b", "b=c", "a>c"]


@pytest.mark.parametrize("cells", ["2,", ",1", "2,x", "02-Jan,"])
def test_half_a_score_is_refused(cells):
    assert "line 3: The winner must be" in refusal(f"home,away,score1,score2\na,b,1,0\nb,c,{cells}")


@pytest.mark.parametrize(
    "text",
    [
        "team1,team2,winner\na,b,a\nA,c,\nc,b,Postponed\na,b,abandoned",
        "home,away,home score,away score\na,b,1,0\na,c,,\nc,b,-,-",
    ],
)
def test_rows_without_a_result_are_fixtures(text):
    question = only_question(text)
    assert (lines(question), question.settings) == (["a>b"], {"fixtures": [["a", "c"], ["c", "b"]]})


def test_scores_are_not_taken_for_ranks_when_a_side_is_missing():
    assert "a column for each side" in refusal("away,home score,away score\na,2,1\nb,1,2")


def test_where_there_can_be_no_forecast_they_are_reported_as_skipped():
    many = "".join(f"\nt{number},a,a" for number in range(100))
    for text, settings in (
        ("worker,left,right,winner\nw,a,b,a\nw,a,b,", {}),
        ("left,right,winner\na,b,a\na,b,", {"estimate": "mle"}),
        (f"left,right,winner\na,b,{many}", {}),
    ):
        assert skipped(text, **settings) == {"Rows with no result": 1}
        assert only_question(text, **settings).settings == {}


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_awkward_team_names_read_back(format):
    teams = ["Draw", "=1+1", "2-1", "team1", "a, b; c", "idle"]
    played = [
        Ballot([[0, 1]], shown=[1, 0]),
        Ballot([[2], [3]], shown=[3, 2], count=2),
        Ballot([[3], [4]], shown=[4, 3]),
    ]
    question = Question("", Profile.from_ballots(played, teams, shape="pairs"), settings={"fixtures": [teams[:2]]})
    again = only_question(b"".join(write(Election([question]), format)), f"a.{format}")
    assert (lines(again), again.settings, set(again.profile.options)) == (
        lines(question),
        question.settings,
        set(teams),
    )
