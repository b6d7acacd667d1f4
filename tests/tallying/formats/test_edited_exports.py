"""Our own ballot files, after somebody has tidied them in a spreadsheet."""

import csv
import io

import pytest

from tallying.formats import read

JOB = [
    "worker group shown ranking count weight unranked aim top_k prompt category lengths systems".split(),  # noqa: SIM905
    ["w", "g", "a, b", "b > a", 1, 1, "last", "top", 1, "Why?", "maths", '{"a": 3, "b": 5}', '{"a": "X", "b": "Y"}'],
]
FORM = [
    ["count", "Seats: north [Ann]", "Seats: north [Bo]", "Chair [2027] [Cy]", "Chair [2027] [Di]"],
    [2, 1, 2, 5, 3],
]
STATED = {"unranked: Seats: north": "unknown", "seats: Seats: north": 2, "cells: Chair [2027]": "points"}
CASES = [str, str.lower, str.upper, str.title, str.capitalize]


def questions_in(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return read(text.getvalue().encode(), "ballots.csv").election.questions


@pytest.mark.parametrize("recase", [*CASES, lambda heading: heading.replace("_", " ").title()])
def test_a_job_keeps_its_leaderboard_under_headings_in_any_case(recase):
    (question,) = questions_in([map(recase, JOB[0]), JOB[1]])
    assert (question.systems, question.description, question.category) == ({"a": "X", "b": "Y"}, "Why?", "maths")
    assert (question.settings, sorted(question.profile.characters)) == ({"aim": "top", "top_k": "1"}, [3, 5])


def test_items_keep_their_systems_when_only_some_cells_change_case():
    (question,) = questions_in([JOB[0], [str(cell).upper() for cell in JOB[1][:8]] + JOB[1][8:]])
    assert (question.systems, question.settings["aim"]) == ({"A": "X", "B": "Y"}, "top")
    assert sorted(question.profile.characters) == [3, 5]


@pytest.mark.parametrize("deleted", ["unranked", "lengths"])
def test_a_deleted_column_takes_no_other_with_it(deleted):
    (question,) = questions_in([cell for name, cell in zip(JOB[0], row, strict=True) if name != deleted] for row in JOB)
    assert (question.systems, question.description) == ({"a": "X", "b": "Y"}, "Why?")


@pytest.mark.parametrize("recase", CASES)
def test_questions_keep_what_is_stated_of_them_under_headings_in_any_case(recase):
    north, chair = questions_in([map(recase, [*FORM[0], *STATED]), [*FORM[1], *STATED.values()]])
    assert (north.profile.unranked, north.settings, len(north.profile.options)) == ("unknown", {"seats": 2}, 2)
    assert (chair.profile.shape, chair.settings) == ("points", {})


def test_an_option_called_unranked_makes_no_export():
    (question,) = questions_in([["Count", "Gold", "Silver", "Unranked"], [4, 1, 2, 3], [2, 2, 1, 3]])
    assert question.profile.options == ("Gold", "Silver", "Unranked")
