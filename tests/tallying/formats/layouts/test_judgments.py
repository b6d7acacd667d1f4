import pytest

from tallying.formats import write
from tests.tallying.formats.samples import ballots, lines, only_question, reading, refusal, skipped


def shown(question):
    return [[question.profile.options[item] for item in ballot.shown] for ballot in question.profile]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("left,right,winner\na,b,a\na,c,RIGHT\nb,c,tie", ["a>b", "c>a", "b=c"]),
        ("model_a,model_b,winner\nx,y,model_b\nx,y,tie (bothbad)", ["y>x", "x=y"]),
        ("Team 1,Team 2,Winner,count\nAjax,PSV,psv,2\nAjax,PSV,Draw,1", ["2:PSV>Ajax", "Ajax=PSV"]),
        ("model_a,model_b,winner\nb,a,a", ["a>b"]),
        ("winner,loser\nb,a", ["b>a"]),
        ("group,team1,team2,winner\nA,x,y,x\nB,z,w,w", ["x>y", "w>z"]),
        ("prompt,worker,left,right,label\n1,w,x,y,x\n2,w,x,y,y", ["x>y", "y>x"]),
        ("voter,option,rating\nv,A,4\nw,a,2.5\nV,B,5", ["B:5,A:4", "A:2.5"]),
        ("voter;option;points\nv;A;1,5\nv;B;3", ["B:3,A:1.5"]),
        ("voter,option,rank\nv,A,2\nv,B,1st", ["B>A"]),
    ],
)
def test_reads(text, expected):
    assert ballots(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("left,right,winner\na,b,a\na,b,c", "line 3: The winner must be “a”, “b”"),
        ("left,right,winner\na,b,1", "line 2: The winner must be"),
        ("left,right,winner\na,,a", "line 2: This row needs both"),
        ("worker,ranking\nw,a>b\n,b>a", "line 3: This row has nothing under “worker”"),
        ('worker,shown,ranking\nw,"a,b",c>a', "line 2: “c” is ranked, but was not shown"),
        ("voter,option,rating\nv,A,4\nv,a,5", "line 3: “v” has a second rating"),
        ("voter,option,rating\nv,A,4\nw,A,good", "line 3: “good” is not a number"),
    ],
)
def test_refuses(text, message):
    assert message in refusal(text)


def test_pairs_keep_the_worker_and_the_sides():
    question = only_question("worker,left,right,label\nw1,q,p,p\nw2,p,q,p")
    assert (question.profile.shape, list(question.profile.voters)) == ("pairs", ["w1", "w2"])
    assert shown(question) == [["q", "p"], ["p", "q"]]


def test_an_abandoned_match_is_reported():
    assert skipped("home,away,winner\na,b,home\na,c,abandoned") == {"Rows with no result": 1}


def test_each_group_is_a_question_and_no_answer_passes_for_the_order_shown():
    election = reading("worker,group,ranking\nw1,g1,b>a=c\nw2,g2,y>x\nw2,G1,c>b").election
    assert (election.aligned, election.ballots) == (False, 3)
    assert {question.title: lines(question) for question in election.questions} == {
        "g1": ["b>a=c", "c>b"],
        "g2": ["y>x"],
    }
    assert shown(election.questions[0]) == [["a", "b", "c"], ["b", "c"]]


def test_any_column_can_be_the_group():
    election = reading("prompt,worker,left,right,label\n1,w,x,y,x\n2,w,x,y,y", group="Prompt").election
    assert [question.title for question in election.questions] == ["1", "2"]


def test_an_unknown_order_shown_stays_unknown_in_an_export():
    text = 'worker,shown,ranking\nw,"c, a, b",b>a>c\nv,"any order: a, b",b>a\n'
    first = reading(text).election
    again = reading(b"".join(write(first, "csv"))).election.questions[0]
    assert (again.profile.unplaced.tolist(), shown(again)[0]) == ([False, True], ["c", "a", "b"])
    assert lines(again) == ["b>a>c", "b>a"]
