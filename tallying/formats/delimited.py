"""CSV and its relatives as rows of text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import clevercsv

from tallying.engine.settings import Setting
from tallying.formats.errors import FileError
from tallying.formats.limits import MAX_COLUMNS
from tallying.formats.numerals import write_number
from tallying.formats.source import Source
from tallying.formats.streaming import BATCH

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "none": "\0"}
SEPARATOR = Setting("separator", "What stands between the cells of a row.", choices=tuple(SEPARATORS))
SAMPLE_LINES = 40
SAMPLE_WIDTH = 300
# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe comes first.
FORMULA = re.compile(r"\s*'*[=+\-@]|[\t\r]")
# If a quote is never closed, this last line ends up inside that cell and not in a row of its own.
END = "\ufffe"


class Row(NamedTuple):
    line: int
    cells: list[str]


def find_separator(source: Source) -> str:
    if named := source.setting(SEPARATOR):
        return SEPARATORS[named]
    unquoted = re.sub(r'"[^"]*"', "x", source.head)
    lines = [line[:SAMPLE_WIDTH] for line in unquoted.split("\n") if line.strip()][:SAMPLE_LINES]
    # A ballot such as B;A;C sits inside one cell, so only the signs on the most lines are candidates.
    spread = {sign: sum(sign in line for line in lines) for sign in ",;\t|"}
    candidates = [sign for sign in spread if spread[sign] == max(spread.values())]
    dialect = clevercsv.Detector().detect("\n".join(lines) or "x", delimiters=candidates)
    return (dialect and dialect.delimiter) or candidates[0]


def delimited_rows(source: Source, separator: str, *, protected: bool = True) -> Iterator[Row]:
    """The rows that are not empty, with cells trimmed. `protected` takes off the apostrophe that disarms a formula."""
    reader = csv.reader(chain(source.raw_lines(), [END]), delimiter=separator, skipinitialspace=True)
    line, protected = 1, protected and b"'" in source.utf8
    try:
        for cells in reader:
            if cells and cells[-1].endswith(END):
                if cells != [END]:
                    raise FileError("A quotation mark opens a cell here and is never closed.", line)
                continue
            if len(cells) > MAX_COLUMNS:
                raise FileError(f"This row has more than the limit of {MAX_COLUMNS:,} cells.", line)
            if any(cells := list(map(str.strip, cells))):
                yield Row(line, list(map(_unprotect, cells)) if protected else cells)
            elif cells:
                source.skip("Empty rows", line=line)
            line = reader.line_num + 1
    except csv.Error:
        cause = f"A cell is longer than {csv.field_size_limit():,} characters. Is a quotation mark left open?"
        raise FileError(cause, line) from None


def _unprotect(cell: str) -> str:
    return cell[1:].strip() if cell[:1] == "'" and FORMULA.match(cell, 1) else cell


def write_csv(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    remaining, mark = iter(rows), "\ufeff"  # without the byte-order mark, Excel misreads UTF-8
    while batch := list(islice(remaining, BATCH)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_protect, row) for row in batch)
        yield (mark + text.getvalue()).encode(errors="replace")
        mark = ""


def _protect(cell: Any) -> Any:
    if isinstance(cell, str):
        return f"'{cell}" if FORMULA.match(cell) else cell
    return write_number(cell) if isinstance(cell, float) else cell
