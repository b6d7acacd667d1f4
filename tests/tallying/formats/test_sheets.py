import io
import zipfile

import pytest

from tallying.formats import FileError
from tallying.formats.sheets import read_rows, write_rows
from tests.tallying.formats.samples import xlsx

RISKY = [["=1+1", "+a", "@b", "-c", "'=d", "https://example.org", "<r>x</r>", "007"]]


def test_rows_keep_their_lines_and_come_to_one_width():
    data = '\ufeffemail;name\r\n\r\n ann@example.org ;"Ann\nLee"\r\nbo@example.org\r\n'.encode()
    expected = [(1, ["email", "name"]), (3, ["ann@example.org", "Ann\nLee"]), (5, ["bo@example.org", ""])]
    assert read_rows(data, "roll.csv") == expected


def test_one_column_is_not_split():
    assert [row.cells for row in read_rows(b"o'neil@example.org\nbo@example.org", "")] == [
        ["o'neil@example.org"],
        ["bo@example.org"],
    ]


def test_the_longest_sheet_is_read_and_numbers_become_text():
    data = xlsx(Cover=[["Projects"]], List=[[], ["name", "cost"], ["Park", 1200.0], ["Pool", 0.5]])
    assert read_rows(data, "a.xlsx") == [(2, ["name", "cost"]), (3, ["Park", "1200"]), (4, ["Pool", "0.5"])]


def test_an_error_names_file_and_line():
    with pytest.raises(FileError, match=r"roll\.csv, line 2: A quotation mark"):
        read_rows(b'a,b\n"c,d\ne,f', "roll.csv")


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_text_reads_back_as_written(format):
    assert [row.cells for row in read_rows(b"".join(write_rows(RISKY, format)), "a")] == RISKY


def test_no_text_becomes_a_formula():
    assert b"".join(write_rows([["=1+1", " @x", -2, 0.5, None]], "csv")).decode("utf-8-sig") == "'=1+1,' @x,-2,0.5,\r\n"
    with zipfile.ZipFile(io.BytesIO(b"".join(write_rows(RISKY, "xlsx")))) as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<t>=1+1</t>" in sheet
    assert b"<f>" not in sheet
