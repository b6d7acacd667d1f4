"""Making a table from columns that are already in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from tallying.formats.errors import FileError
from tallying.formats.layouts.header import Header
from tallying.formats.layouts.headings import Heading
from tallying.formats.layouts.table import Coded, Coder, Column, Table, sampled_rows
from tallying.formats.limits import MAX_COLUMNS
from tallying.formats.notation import write_names
from tallying.formats.numerals import write_number
from tallying.formats.source import Source
from tallying.formats.unstorable import UNSTORABLE

NAMES = (str, int, float)


@runtime_checkable
class Cells(Protocol):
    """A column of a data frame. `coded` is called only if the column is read."""

    def __len__(self) -> int: ...

    def at(self, rows: NDArray[np.intp]) -> Sequence[Any]:
        """The values in these rows."""

    def coded(self) -> tuple[Sequence[Any], NDArray[np.integer]]:
        """The distinct values, in any order, and each row's index into them."""


@dataclass
class ListedCells:
    values: Sequence[Any]

    def __len__(self) -> int:
        return len(self.values)

    def at(self, rows: NDArray[np.intp]) -> Sequence[Any]:
        return [self.values[row] for row in rows.tolist()]

    def coded(self) -> Coded:
        coder = Coder()
        coder.add(map(as_text, self.values))
        return coder.coded()


def as_text(value: Any) -> str:
    """A value as a spreadsheet would save it. A list is a ranking, and a list inside it a tie."""
    if isinstance(value, str):
        return UNSTORABLE.sub("", value).strip()
    if isinstance(value, float):
        return write_number(value) if np.isfinite(value) else ""
    if isinstance(value, list | tuple):
        if set(map(type, value)).issubset(NAMES):
            return " > ".join(map(_as_name, value))
        tiers = [each if isinstance(each, list | tuple) else [each] for each in value]
        names = [[_as_name(each) for each in tier if isinstance(each, NAMES)] for tier in tiers]
        return " > ".join(" = ".join(tier) for tier in names if tier)
    return "" if value is None or isinstance(value, dict) else str(value)


@lru_cache(maxsize=4096, typed=True)  # every ranking has the same few names
def _as_name(option: str | float) -> str:
    return write_names([as_text(option)])[0]


def table_of_columns(
    columns: Mapping[str, Cells | Sequence[Any]], source: Source, lines: Sequence[int] | None = None
) -> Table:
    """Without `lines`, a row's number from 1 stands for its line."""
    held = [each if isinstance(each, Cells) else ListedCells(each) for each in columns.values()]
    if len(sizes := set(map(len, held))) != 1:
        raise FileError("uneven-columns" if sizes else "no-ballots")
    if len(held) > MAX_COLUMNS:
        raise FileError("too-many-columns", limit=MAX_COLUMNS)
    header, size = Header([Heading.parse(as_text(name)) for name in columns], 0, 1), sizes.pop()
    sampled = sampled_rows(size)
    made = [
        Column(at, heading, list(map(as_text, cells.at(sampled))), partial(_as_texts, cells))
        for at, (heading, cells) in enumerate(zip(header.headings, held, strict=True))
    ]
    return Table(source, header, made, np.arange(1, size + 1) if lines is None else np.array(lines))


def _as_texts(cells: Cells) -> Coded:
    values, codes = cells.coded()
    return list(map(as_text, values)), codes
