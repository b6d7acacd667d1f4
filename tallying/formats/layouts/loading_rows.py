"""Making a table from rows of text, without the rows that hold no ballot."""

import re
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, pairwise, repeat, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallying.engine.names import fold
from tallying.formats.columns import COLUMNS
from tallying.formats.delimited import Record, Row, delimited_records, needs_only_trimming, tidied
from tallying.formats.errors import FileError
from tallying.formats.layouts.header import Header, find_header
from tallying.formats.layouts.headings import Heading
from tallying.formats.layouts.roles import NUMBER_ROLES
from tallying.formats.layouts.table import SAMPLE_ROWS, Coded, Coder, Column, Table, sampled_rows
from tallying.formats.limits import MAX_CELLS
from tallying.formats.source import Source

BATCH_ROWS = 250
NOTE_SPACES = 3  # more than a name is likely to have
TOTALS = ("total", "totals", "total:", "grand total", "sum", "average", "mean")
RULE_SIGNS = ":-–—=_"
DASHES = re.compile(r":?[-–—=_]+:?")
CONTENT = re.compile(rf"[^\s{re.escape(RULE_SIGNS)}]")


class Batch(NamedTuple):
    """Rows of the body, whose cells may still need trimming."""

    lines: Sequence[int]
    rows: Sequence[list[str]]


def table_of_text(source: Source, separator: str) -> Table:
    return _table(delimited_records(source, separator), partial(tidied, source=source), source, separator)


def table_of_rows(rows: Iterator[Row], source: Source) -> Table:
    return _table(rows, partial(map, Row._make), source, "")


def _table(
    records: Iterator[Record], tidy: Callable[[Iterable[Record]], Iterator[Row]], source: Source, separator: str
) -> Table:
    sample = list(islice(without_rules(tidy(records), source), SAMPLE_ROWS))
    if not sample:
        raise FileError("no-ballots")
    header = find_header(sample, source)
    for row in sample[: header.start]:
        source.skip("rows-above-header", line=row.line)
    first, body = sample[header.stop :], _Body(sample[header.start : header.stop], header, source, separator)
    batches = chain([body.row_by_row(first)], body.batches(records, tidy))
    lines, coders = array("i"), {at: Coder() for at in _worth_loading(header, first, source)}
    for batch in batches if header.exported else _without_footer(batches, source):
        lines.extend(batch.lines)
        if len(lines) * len(header.headings) > MAX_CELLS:
            raise FileError("too-many-cells", limit=MAX_CELLS)
        across = list(zip_longest(*batch.rows, fillvalue=""))
        for at, coder in coders.items():
            coder.add(across[at] if at < len(across) else repeat("", len(batch.rows)))
    sampled, columns = sampled_rows(len(lines)), []
    for at, heading in enumerate(header.headings):
        if at in coders:
            columns.append(_column(at, heading, _trimmed(coders[at].coded()), sampled))
        else:
            columns.append(Column(at, heading, ["".join(row.cells[at : at + 1]) for row in first], None))
    table = Table(source, header, columns, np.asarray(lines), separator)
    table.header_line = sample[header.start].line
    return table


def _trimmed(coded: Coded) -> Coded:
    values, codes = coded
    if (trimmed := list(map(str.strip, values))) == values:
        return coded
    coder = Coder()
    coder.add(trimmed)
    values, renumbered = coder.coded()
    return values, renumbered[codes]


def _column(at: int, heading: Heading, coded: Coded, sampled: NDArray[np.intp]) -> Column:
    values, codes = coded
    return Column(at, heading, [values[code] for code in codes[sampled].tolist()], lambda: coded)


def _worth_loading(header: Header, first: Sequence[Row], source: Source) -> Iterator[int]:
    """Not ids and times, whose every cell differs, unless a row for each rank or rating may need them."""
    asked = COLUMNS.name in source.given or "group" in source.given or header.stop + len(first) < SAMPLE_ROWS
    needed = asked or any(heading.role in (*NUMBER_ROLES, "option") for heading in header.headings)
    for at, heading in enumerate(header.headings):
        cells = {row.cells[at] for row in first if at < len(row.cells)}
        dull = (
            heading.text
            and (heading.bookkeeping or heading.everyday)
            and not heading.role
            and not any(map(is_list, cells))
        )
        paired = len(heading.tokens) > 1 and any(map(heading.is_twin_of, header.headings[:100]))
        if needed or paired or not dull or len(cells) <= max(SAMPLE_ROWS // 4, len(header.headings) + 1):
            yield at


class _Body:
    """Takes the rows below the header, which stood in `records`."""

    def __init__(self, records: Sequence[Row], header: Header, source: Source, separator: str) -> None:
        self.source, self.width = source, len(header.headings)
        self.header_line = records[0].line if records else 1
        self.repeats = [row.cells for row in records if not all(map(str.isdecimal, row.cells))]
        named = [at for at, heading in enumerate(header.headings) if heading.text]
        self.lone = named[0] if len(named) == 1 and header.headings[named[0]].role == "ranking" else None
        self.glue = {",": ", ", "": ";"}.get(separator, separator)

    def batches(self, records: Iterator[Record], tidy: Callable[[Iterable[Record]], Iterator[Row]]) -> Iterator[Batch]:
        """Nearly every batch is plain, and checking that for all its rows at once is several times quicker."""
        while taken := list(islice(records, BATCH_ROWS)):
            batch = Batch._make(zip(*taken, strict=True))
            yield batch if self._are_plain(batch.rows) else self.row_by_row(without_rules(tidy(taken), self.source))

    def _are_plain(self, rows: Sequence[list[str]]) -> bool:
        """True only if no step would skip, change or refuse any of these rows."""
        texts = list(map("".join, rows))
        if not all(map(CONTENT.search, texts)) or not needs_only_trimming(text := "".join(texts)):
            return False
        if max(map(len, rows)) > (self.width if self.lone is None else self.lone + 1):
            return False
        if "# " in text and any(cells[0].lstrip().startswith("# ") for cells in rows):
            return False
        return not any(all(heading in text for heading in headings) for headings in self.repeats)

    def row_by_row(self, rows: Iterable[Row]) -> Batch:
        lines, kept = [], []
        for line, cells in rows:
            if cells in self.repeats:
                self.source.skip("repeated-headers", line=line)
            elif cells[0].startswith("# ") and not any(cells[1:]):
                self.source.skip("comments", line=line)
            else:
                lines.append(line)
                kept.append(self._fitted(line, cells))
        return Batch(lines, kept)

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        if self.lone is not None and any(cells[self.lone + 1 :]):  # one ballot, split at its own separators
            return [*cells[: self.lone], self.glue.join(filter(None, cells[self.lone :]))]
        if any(cells[self.width :]):
            raise FileError("row-too-long", line, headings=self.width, header=self.header_line)
        return cells


def _without_footer(batches: Iterable[Batch], source: Source) -> Iterator[Batch]:
    """Holds back enough rows to tell a footer by."""
    held: deque[Batch] = deque()
    size = 0
    for batch in batches:
        held.append(batch)
        size += len(batch.rows)
        while size - len(held[0].rows) >= BATCH_ROWS:
            size -= len(held[0].rows)
            yield held.popleft()
    last = [Row(line, list(map(str.strip, cells))) for batch in held for line, cells in zip(*batch, strict=True)]
    _drop_footer(last, source)
    yield Batch([row.line for row in last], [row.cells for row in last])


def _drop_footer(batch: list[Row], source: Source) -> None:
    """Takes off rows of sums, and notes that stand apart below the table."""
    while len(batch) > 1:
        *above, (line, cells) = batch
        first, *rest = filter(None, cells)
        known = any(first in row.cells for row in above)
        sums = fold(first) in TOTALS and rest and all(cell[-1].isdecimal() for cell in rest)
        apart = line > above[-1].line + 1 and all(b.line == a.line + 1 for a, b in pairwise(above))
        note = apart and not rest and first.count(" ") >= NOTE_SPACES and first == cells[0] and not is_list(first)
        if known or not (sums or note):
            return
        source.skip("footer-rows", line=batch.pop().line)


def without_rules(rows: Iterable[Row], source: Source) -> Iterator[Row]:
    """A row of nothing but dashes is a line drawn across the table. Beside an id, dashes are a blank ballot."""
    for row in rows:
        if row.cells[0][:1] in RULE_SIGNS and all(map(DASHES.fullmatch, filter(None, row.cells))):
            source.skip("rows-of-dashes", line=row.line)
        else:
            yield row


def is_list(text: str) -> bool:
    return ">" in text or ";" in text
