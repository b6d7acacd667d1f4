"""Any table in or out, for uploads and exports that are not ballots: rolls, items, projects, matches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tallying.formats.delimited import SEPARATOR, Row, delimited_rows, find_separator, write_csv
from tallying.formats.errors import FileError, quoted
from tallying.formats.limits import MAX_CELLS
from tallying.formats.source import ENCODING, Source
from tallying.formats.workbooks import SHEET, is_workbook, open_sheets, sheet_rows, write_xlsx

SETTINGS = (ENCODING, SEPARATOR, SHEET)
WRITERS = {"csv": write_csv, "xlsx": write_xlsx}


def read_rows(data: bytes, name: str, settings: Mapping[str, Any] = {}) -> list[Row]:
    """The rows that are not empty, as (line, cells), trimmed and padded to one width. Raises FileError.

    Takes CSV, TSV, pasted text, or the longest visible sheet of an xlsx or ods workbook.
    """
    source = Source(data, name, settings)
    with source.blamed():
        if is_workbook(source):
            sheets = open_sheets(source)
            return list(sheet_rows(max(sheets, key=lambda sheet: sheet.height))) if sheets else []
        rows = list(delimited_rows(source, find_separator(source)))
        width = max((len(row.cells) for row in rows), default=0)
        if width * len(rows) > MAX_CELLS:
            raise FileError(f"The table has more than the limit of {MAX_CELLS:,} cells.")
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return rows


def write_rows(rows: Iterable[Sequence[Any]], format: str) -> Iterator[bytes]:
    """A "csv" or "xlsx" file in which numbers are numbers, None is empty, and text such as =1+1 stays text."""
    if format not in WRITERS:
        raise FileError(f"A table cannot be written as {quoted(format)}. The formats are {', '.join(WRITERS)}.")
    return WRITERS[format](rows)
