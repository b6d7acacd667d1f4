"""Rows far down a table, which are taken in batches, are treated as those at its top."""

import pytest

from tallying.formats.layouts import loading_rows
from tests.tallying.formats.samples import lines, reading, refusal

HEADER, ROWS = "rank1,rank2,rank3", ["Ann,Bo,Cy", "Cy,Ann,", "Bo,-Di,Cy"]


def table(*odd, at=600, rows=1_200, header=HEADER, usual=ROWS):
    body = (usual * rows)[:rows]
    return "\n".join([header, *body[:at], *odd, *body[at:]]) + "\n"


@pytest.mark.parametrize(
    ("row", "code"),
    [
        (",,", "empty-rows"),
        (" ,\u00a0,", "empty-rows"),
        ("---,:-:,", "rows-of-dashes"),
        ("'---,,", "rows-of-dashes"),
        ("\t# A remark,,", "comments"),
        ("rank1 , rank2,rank3", "repeated-headers"),
    ],
)
def test_a_row_without_a_ballot_is_skipped_by_its_line(row, code):
    parsed = reading(table('"Ann\n",Bo,', row))
    assert [(each["code"], each["lines"]) for each in parsed.preview()["skipped"]] == [(code, [604])]
    assert parsed.election.ballots == 1_201


@pytest.mark.parametrize("row", ["Bo \t, -Di,Cy\u00a0", "Bo,'-Di,Cy", '"Bo","-Di","Cy",,'])
def test_a_cell_is_tidied_to_the_same_name(row):
    (question,) = reading(table(row)).election.questions
    assert (lines(question)[600], len(question.profile.options)) == ("Bo>-Di>Cy", 4)


def test_a_ballot_that_was_split_at_its_own_commas_is_joined():
    (question,) = reading(table("7,Cy,Bo,Ann", header=",ranking", usual=["1,Ann>Bo", "2,Cy>Ann"])).election.questions
    assert lines(question)[600] == "Cy>Bo>Ann"


@pytest.mark.parametrize("row", ["Ann,Bo,Cy,Di", '"Ann,Bo,Cy'])
def test_a_refusal_names_the_line(row):
    assert "line 602" in refusal(table(row))


@pytest.mark.parametrize("rows", [199 + 2 * loading_rows.BATCH_ROWS, 500, 501])
@pytest.mark.parametrize("empty", [0, 700])
def test_a_footer_is_found_wherever_the_batches_end(rows, empty):
    text = table("Total,7,9", *[",,"] * empty, at=rows, rows=rows, header="Name,Ann,Bo", usual=["Di,1,2", "Ed,2,1"])
    assert reading(text).election.ballots == rows


@pytest.mark.parametrize("first", ["Ann>Bo", '"Ann, Bo"', "\"['Ann', 'Bo']\""])
def test_one_column_that_was_saved_with_its_index_keeps_its_first_ballot(first):
    (question,) = reading(f",ranking\n0,{first}\n1,Cy>Ann\n2,Bo>Cy\n").election.questions
    assert lines(question) == ["Ann>Bo", "Cy>Ann", "Bo>Cy"]
