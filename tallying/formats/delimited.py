"""CSV and its relatives as rows of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from tallying.engine.settings import Setting
from tallying.formats.errors import FileError
from tallying.formats.limits import MAX_COLUMNS
from tallying.formats.numerals import write_number
from tallying.formats.source import Source
from tallying.formats.streaming import BATCH
from wording.language import gettext_noop as _

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "none": "\0"}
SEPARATOR = Setting("separator", _("What stands between the cells of a row."), choices=tuple(SEPARATORS))
SAMPLE_LINES = 40
SAMPLE_WIDTH = 300
# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe comes first.
FORMULA = re.compile(r"\s*'*[=+\-@]|[\t\r]")
PROTECTED = re.compile(r"'(?:\s*+[=+\-@]|[\t\r])")  # found in each cell that has such an apostrophe
# If a quote is never closed, this last line ends up inside that cell and not in a row of its own.
END = "\ufffe"


class Row(NamedTuple):
    line: int
    cells: list[str]


Record = tuple[int, list[str]]  # the line on which a row starts, and its cells as they stand
Trim = Callable[[str], str]


def unless_laid_out(cell: str) -> str:
    """Trims a cell, unless a line break or an indent shows that its spaces are meant."""
    return cell if cell.strip() and ("\n" in cell or cell.startswith(("  ", "\t"))) else cell.strip()


def find_separator(source: Source) -> str:
    if named := source.setting(SEPARATOR):
        return SEPARATORS[named]
    import clevercsv  # it takes a quarter of the time that `tally` needs for a small file

    dialect = clevercsv.Detector().detect(_sample(source.head), delimiters=list(",;\t|"))
    if dialect is None:
        raise FileError("unclear-separator", case=source.remedy)
    return dialect.delimiter or SEPARATORS["none"]


def _sample(text: str) -> str:
    """The shapes of the first lines: 1,B;A;C;D becomes x,x;x;x.

    No sign repeats more than twice in a row, nor any shape, or the signs inside ballots would outweigh the header.
    """
    lines = [line[:SAMPLE_WIDTH] for line in re.sub(r'"[^"]*"', "x", text).split("\n") if line.strip()]
    wordless = re.sub(r"[^,;\t|\n]+", "x", "\n".join(lines[:SAMPLE_LINES]))
    shapes = Counter(re.sub(r"([,;\t|]x)\1+", r"\1\1", wordless).split("\n"))
    return "\n".join(shape for shape, uses in shapes.items() for _use in range(min(uses, 2))) or "x"


def delimited_rows(source: Source, separator: str, *, protected: bool = True, trim: Trim = str.strip) -> Iterator[Row]:
    """The rows that are not empty, with cells trimmed. `protected` takes off the apostrophe that disarms a formula."""
    records = delimited_records(source, separator, padded=trim is str.strip or _is_padded(source, separator))
    return tidied(records, source, protected=protected, trim=trim)


def delimited_records(source: Source, separator: str, *, padded: bool = True) -> Iterator[Record]:
    reader, line = csv.reader(chain(source.raw_lines(), [END]), delimiter=separator, skipinitialspace=padded), 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                raise FileError("too-many-columns", line, limit=MAX_COLUMNS)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise FileError("cell-too-long", line, limit=csv.field_size_limit()) from None


def tidied(
    records: Iterable[Record], source: Source, *, protected: bool = True, trim: Trim = str.strip
) -> Iterator[Row]:
    for line, cells in records:
        if cells and cells[-1].endswith(END):
            if cells != [END]:
                raise FileError("open-quote", line)
            continue
        if any(cells := list(map(trim, cells))):
            disarmed = protected and "'" in "".join(cells)
            yield Row(line, [_unprotect(cell, trim) for cell in cells] if disarmed else cells)
        elif cells:
            source.skip("empty-rows", line=line)


def needs_only_trimming(text: str) -> bool:
    """Whether `tidied` would do no more to rows that are not empty, given the text of all their cells."""
    return END not in text and not PROTECTED.search(text)


def _is_padded(source: Source, separator: str) -> bool:
    """Whether a space before a cell is the typist's, as it is before a heading or an opening quote, and no indent."""
    before_quote = re.search(rf'{re.escape(separator)} +"[^"]'.encode(), source.utf8)
    return bool(before_quote) or f"{separator} " in source.head.lstrip().partition("\n")[0]


def _unprotect(cell: str, trim: Trim) -> str:
    return trim(cell[1:]) if cell[:1] == "'" and FORMULA.match(cell, 1) else cell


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
