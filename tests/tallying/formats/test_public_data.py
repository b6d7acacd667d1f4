import numpy as np
import pytest

from tallying.engine import count
from tallying.engine.totals import Totals
from tallying.formats import read
from tests.support import DATA, EXPECTED, data_files, needs_data

pytestmark = needs_data


def election_in(name):
    return read((DATA / name).read_bytes(), name).election


def assert_matches(question, expected):
    totals = Totals.of(question.profile)
    assert list(totals.options) == expected["alternatives"]
    assert (totals.ballots, totals.blanks) == (expected["num_ballots"], expected["num_blank_ballots"])
    if "pairwise" in expected:
        assert totals.pairwise.tolist() == expected["pairwise"]


@pytest.mark.parametrize("name", data_files("num_ballots"))
def test_options_ballots_and_pairwise_counts(name):
    (question,) = election_in(name).questions
    assert_matches(question, EXPECTED[name])


@pytest.mark.parametrize("name", data_files("questions"))
def test_forms_with_several_questions(name):
    found = {question.profile.options: question for question in election_in(name).questions}
    assert len(found) == len(EXPECTED[name]["questions"])
    for expected in EXPECTED[name]["questions"].values():
        assert_matches(found[tuple(expected["alternatives"])], expected)


@pytest.mark.parametrize("name", data_files(under="pabulib/"))
def test_budgets(name):
    (question,), expected = election_in(name).questions, EXPECTED[name]
    assert (len(question.settings["costs"]), question.profile.ballots) == (
        expected["num_projects"],
        expected["num_votes"],
    )
    assert float(question.settings["budget"]) == float(expected["budget"])
    assert question.settings.get("max_ranks") == expected.get("ordinal_points_K")
    if "as_ranked_ballots" in expected:
        assert_matches(question, expected["as_ranked_ballots"])


def test_the_four_burlington_files_agree():
    names = [
        "preflib/00005-00000002.toi",
        "preflib/00005-00000002.toc",
        "preflib-old/00005-00000002.toi",
        "abif/burl2009.abif",
    ]
    first, *others = (Totals.of(election_in(name).questions[0].profile).pairwise for name in names)
    assert all(np.array_equal(first, other) for other in others)


def test_matches():
    name = "ipl/ipl2020_league_matches.csv"
    profile = election_in(name).questions[0].profile.select(EXPECTED[name]["alternatives"])
    assert Totals.of(profile).pairwise.tolist() == EXPECTED[name]["all_56"]["pairwise"]


@pytest.mark.parametrize(("name", "sizes"), [("llmfao", (8931, 59, 124)), ("reading", (12728, 490, 624))])
def test_crowd_judgments_are_one_question(name, sizes):
    (question,) = election_in(f"crowd/{name}.csv").questions
    assert (question.profile.ballots, len(question.profile.options), len(set(question.profile.voters))) == sizes


@pytest.mark.parametrize("name", data_files("official", "blt/"))
def test_scottish_wards_elect_their_official_winners_with_the_files_seats(name):
    (question,) = election_in(name).questions
    winners = count(question.profile, "stv", **question.settings).winners
    assert set(winners) == set(EXPECTED[name]["official"]["winner_names"])
