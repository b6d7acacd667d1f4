import pytest

from tests.tallying.formats.samples import ballots, only_question, reading, refusal, skipped


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A > B = C", ["A>B=C"]),
        ("A, B, C\nC,B", ["A>B>C", "C>B"]),
        ("B;A;C;\nA;B", ["B>A>C", "A>B"]),
        ("A\tB\nB\tA", ["A>B", "B>A"]),
        ("A -> B\nB → A >", ["A>B", "B>A"]),
        ("3: A > B\n2x B\n2.0 : A\n1,000: B", ["3:A>B", "2:B", "2:A", "1000:B"]),
        ("A\nA=B=C\n1:", ["A", "A=B=C", ""]),
        ("A:5, C:4, B:1\n2: B: 2.5", ["A:5,C:4,B:1", "2:B:2.5"]),
        ("A:2,5; B:1", ["A:2.5,B:1"]),
        ("1:5, 2:4", ["1:5,2:4"]),
        ("1,2,3\n2,1,3", ["1>2>3", "2>1>3"]),
        ("# heading\nC# > Plan #2 # why\n\n  C#>#general", ["C#>Plan #2", "C#>#general"]),
        ("Smith, Jo > Doe, Al\nDoe, Al > Smith, Jo", ["Smith, Jo>Doe, Al", "Doe, Al>Smith, Jo"]),
        ('"a > b" > “c, d” > 12" pizza', ['a > b>c, d>12" pizza']),
        ("Café > B\n cafe\u0301 > b\nB >  CAFÉ\u200b", ["Café>B", "Café>B", "B>Café"]),
        ("fried chicken\npizza > fried chicken", ["fried chicken", "pizza>fried chicken"]),
        ("fried chicken\npizza\npizza", ["fried chicken", "pizza", "pizza"]),
        ("```text\nA > B\n```\n", ["A>B"]),
        ("Dinner\n======\n- A > B\n- B > Ａ.", ["A>B", "B>A"]),
        ("Choice 1, Choice 2\nChoice 2, Choice 1", ["Choice 1>Choice 2", "Choice 2>Choice 1"]),
        ("Ann, Bo\nNone", ["Ann>Bo", "None"]),
        ("Dinner\n\nA > B", ["A>B"]),
        ("pizza, sushi\nsushi, tacos", ["pizza>sushi", "sushi>tacos"]),
        ('"a." > a\n1.200: a', ["a.>a", "1200:a"]),
        ("1000000000: A > B", ["1000000000:A>B"]),
    ],
)
def test_reads_ballots_as_people_type_them(text, expected):
    assert ballots(text, "votes.txt") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A > B\nA > B > a", "line 2: “A” is on this ballot twice"),
        ("A >> B", "line 1: An option has no name"),
        ("A > B\nA:3, B:1", "line 2: Some ballots give points"),
        ("A:-3, B:1", "cannot be negative"),
        ("Dinner\nA > B", "line 1: No other line names “Dinner”"),
        ("A < B", "best option first"),
        ("A > B > C\nA > B, C", "line 2: “B, C” may be one option"),
        ("Ann: A > B\nBo: B > A", "line 1: “Ann: A” may be one option"),
        ("1. A > B\n2. B > A", "line 1: “1. A” may be one option"),
        ("3 A > B\n2 B > A", "line 1: “3 A” may be one option"),
        ("A B C\nB A C", "line 2: “B A C” may be one option"),
        ("1.000: A > B", "ambiguous. Write 1000"),
        ("2.5: A > B", "whole number"),
        ("-2: A > B", "whole number"),
        ("# nothing\n", "holds no ballots"),
        ("", "holds no ballots"),
    ],
)
def test_refuses_what_would_be_a_guess(text, message):
    assert message in refusal(text, "votes.txt")


def test_a_title_is_reported_and_is_no_option():
    text = "Team dinner, June 2027\n\nA > B\nB > A"
    assert only_question(text, "votes.txt").profile.options == ("A", "B")
    assert "Team dinner" in next(iter(skipped(text, "votes.txt")))


def test_names_that_look_alike_are_pointed_out():
    assert "“Zoë” and “Zoe” look alike" in reading("Zoë > Bo\nBo > Zoe", "votes.txt").preview()["how"][0]


def test_a_name_on_a_single_ballot_is_pointed_out():
    assert reading("A > B\nA\nB > A\n5: C\nThanks", "votes.txt").preview()["how"] == ["Only one ballot names “Thanks”."]


def test_a_count_of_zero_names_options():
    assert only_question("0: A = B = C\n2: A > B", "votes.txt").profile.options == ("A", "B", "C")


def test_the_users_meaning_of_unranked_overrides_the_files():
    text = "# unranked: unknown\nA > B\nC"
    assert only_question(text, "votes.txt").profile.unranked == "unknown"
    assert only_question(text, "votes.txt", unranked="last").profile.unranked == "last"


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("A, B, C\nB, A, C", "txt"),
        ("A\tB\tC\n1\t2\t3", "csv"),
        ("ranking\nA > B", "csv"),
        ("left,right,winner\na,b,a", "csv"),
        ("Name,Order them\nAnn,A;B;\nBo,B;A;", "csv"),
        ("# ALTERNATIVE NAME 1: A\n# ALTERNATIVE NAME 2: B\n1: 1,2", "preflib"),
        ("2\n1,A\n2,B\n1,1,1\n1,1,2\n", "preflib"),
        ('2 1\n3 1 2 0\n0\n"A"\n"B"\n"T"', "blt"),
        ("=a:[Ann]\n2:a", "abif"),
        ("META\nkey;value\nbudget;5\nvote_type;approval\nPROJECTS\nproject_id;cost\n1;2\nVOTES\nvote\n1", "pabulib"),
    ],
)
def test_pasted_text_is_told_by_its_content(text, format):
    assert reading(text, "").format == format
