"""A table in memory. A column keeps each distinct cell once, so that a million rows are read as a few values."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tallying.engine import Profile, Question
from tallying.engine.names import fold
from tallying.formats.columns import facts_of
from tallying.formats.errors import ColumnFacts, FileError
from tallying.formats.layouts.header import Header
from tallying.formats.layouts.headings import Heading
from tallying.formats.numerals import decimal_mark_of, read_count, read_decimal
from tallying.formats.pile import UNRANKED, stated_question
from tallying.formats.source import LINES_LISTED, Source

T = TypeVar("T")
SAMPLE_ROWS = 200
Coded = tuple[list[str], NDArray[np.integer]]


class Coder:
    """Numbers a column's distinct cells as they come."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._codes = array("i")

    def add(self, cells: Iterable[str]) -> None:
        self._codes.frombytes(np.fromiter(map(self._numbers.__getitem__, cells), np.intc).tobytes())

    def coded(self) -> Coded:
        return list(self._numbers), np.asarray(self._codes)


def sampled_rows(size: int) -> NDArray[np.intp]:
    """The rows by which columns are judged: the first ones, and as many from all over, since files come sorted."""
    spread = np.linspace(0, size - 1, min(size, SAMPLE_ROWS)).astype(np.intp)
    return np.union1d(np.arange(min(size, SAMPLE_ROWS)), spread)


class Appearances(NamedTuple):
    used: NDArray[np.intp]  # the codes that occur, in order of first appearance
    first_rows: NDArray[np.intp]  # of each of those
    places: NDArray[np.intc]  # by row: its code's place in `used`


def in_order_of_appearance(codes: NDArray[np.integer], size: int) -> Appearances:
    first = np.full(size, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    used = np.argsort(first)[: np.count_nonzero(first < len(codes))]
    renumbered = np.zeros(size, np.intc)
    renumbered[used] = np.arange(len(used))
    return Appearances(used, first[used], renumbered.take(codes))


@dataclass(eq=False)
class Column:
    """Roles are decided from `sample`. Only a column that is read needs `load`: row i holds `values[codes[i]]`."""

    position: int
    heading: Heading
    sample: list[str]
    load: Callable[[], Coded] | None  # None if the cells were not kept, so that it can have no role
    hint: str | None = None  # the role that the user gives it, or else that its words suggest

    @cached_property
    def _coded(self) -> tuple[list[str], NDArray[np.intc], NDArray[np.intp]]:
        assert self.load
        values, codes = self.load()
        used, first_rows, codes = in_order_of_appearance(codes, len(values))
        return list(map(values.__getitem__, used.tolist())), codes, first_rows

    @property
    def values(self) -> list[str]:
        """In order of first appearance."""
        return self._coded[0]

    @property
    def codes(self) -> NDArray[np.intc]:
        return self._coded[1]

    @property
    def first_rows(self) -> NDArray[np.intp]:
        return self._coded[2]

    @cached_property
    def filled(self) -> Counter[str]:
        """How often the sample has each value."""
        return Counter(filter(None, self.sample))

    @cached_property
    def folded(self) -> list[str]:
        spellings = {cell: fold(cell) for cell in {*self.sample}}
        return list(map(spellings.__getitem__, self.sample))

    def share(self, test: Callable[[str], object]) -> float:
        """The part of the sample's filled cells that pass, or 0 if there are none."""
        if test not in self._shares:
            passed = sum(uses for value, uses in self.filled.items() if test(value))
            self._shares[test] = passed / max(self.filled.total(), 1)
        return self._shares[test]

    @cached_property
    def _shares(self) -> dict[Callable[[str], object], float]:
        return {}

    def cells(self) -> Iterator[str]:
        return map(self.values.__getitem__, self.codes.tolist())

    def take(self, rows: NDArray[np.intp]) -> "Column":
        return replace(self, load=lambda: (self.values, self.codes[rows])) if self.load else self


def first_rows_of(columns: Sequence[Column]) -> dict[str, int]:
    """The different values of these columns in reading order, each with the row in which it first stands."""
    values = [value for column in columns for value in column.values]
    rows = np.concatenate([column.first_rows for column in columns])
    order = np.argsort(rows, kind="stable")
    firsts: dict[str, int] = {}
    for at, row in zip(order.tolist(), rows[order].tolist(), strict=True):
        firsts.setdefault(values[at], row)
    return firsts


class Table:
    """Step one fills in `roles`, and step two reads by them."""

    def __init__(
        self, source: Source, header: Header, columns: list[Column], lines: NDArray[np.integer], separator: str = ""
    ) -> None:
        self.source, self.header, self.columns, self.lines, self.separator = source, header, columns, lines, separator
        self.header_line: int | None = None
        self.roles: dict[Column, str] = {}
        self.exported = header.exported

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def statements(self) -> dict[tuple[str, str], Column]:
        """The columns in which one of our exports describes its questions, by subject and question."""
        found = {key: each for each in self.columns if self.exported and (key := each.heading.statement)}
        titles = {fold(each.heading.question or "") for each in self.columns} if found else set()
        # “Seats: north [Ann]” is an option's column, unless there is a question “north [Ann]”.
        return {key: each for key, each in found.items() if each.heading.question is None or key[1] in titles}

    def all_of(self, *roles: str) -> list[Column]:
        return [column for column, role in self.roles.items() if role in roles]

    def by_role(self, *roles: str) -> Column | None:
        return next((column for role in roles for column in self.all_of(role)), None)

    def facts(self, roles: dict[Column, str]) -> list[ColumnFacts]:
        headings, cells = [each.heading.text for each in self.columns], [each.sample for each in self.columns]
        return facts_of(headings, cells, {column.position: role for column, role in roles.items()})

    def keep(self, rows: NDArray[np.intp]) -> None:
        """Drops all other rows. Call before anything is read."""
        self.columns, self.lines = [column.take(rows) for column in self.columns], self.lines[rows]
        self.roles = {self.columns[column.position]: role for column, role in self.roles.items()}
        vars(self).pop("statements", None)

    def parsed(self, column: Column, parse: Callable[[str], T]) -> list[T]:
        """Each distinct value, parsed. An error names the first line that holds the value."""
        results = []
        for value, line in zip(column.values, self.lines[column.first_rows].tolist(), strict=True):
            self.source.line = line
            results.append(parse(value))
        self.source.line = None
        return results

    def rows(self, *columns: Column | None) -> Iterator[tuple[str, ...]]:
        """These columns' cells, empty for None, with the source's line following along."""
        cells = [column.cells() if column else [""] * len(self) for column in columns]
        for line, *row in zip(self.lines.tolist(), *cells, strict=True):
            self.source.line = line
            yield tuple(row)
        self.source.line = None

    def refuse(self, code: str, where: NDArray[np.bool_], **params: Any) -> None:
        """Raises for the first of the marked rows, if there is one."""
        if where.any():
            raise FileError(code, int(self.lines[where.argmax()]), **params)

    def skip(self, code: str, where: NDArray[np.bool_], **params: Any) -> None:
        """Reports the rows, or the cells of a grid, that are marked."""
        if not where.any():
            return
        rows = np.flatnonzero(where if where.ndim == 1 else where.any(axis=1))
        for order, row in enumerate(rows[:LINES_LISTED]):
            self.source.skip(code, 0 if order else int(where.sum()), int(self.lines[row]), **params)

    def number_reader(self, *columns: Column) -> Callable[[str], float]:
        usual = None if self.separator in (";", "\t") else "."
        shown = decimal_mark_of(value for column in columns for value in column.values[:SAMPLE_ROWS])
        return lambda text: float(read_decimal(text, shown or (usual if "." in text else None)))

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How many ballots each row stands for: 0 where its count or weight is 0."""
        counts = np.ones(len(self), np.int64)
        if column := self.by_role("count"):
            self.source.tell("count-column", heading=column.heading.text)
            counts = np.array(self.parsed(column, _read_count), np.int64)[column.codes]
        counts[self.weights == 0] = 0
        return counts

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        if not (column := self.by_role("weight")):
            return np.ones(len(self))
        self.source.tell("weight-column", heading=column.heading.text)
        read = self.number_reader(column)
        weights = np.array(self.parsed(column, lambda text: read(text) if text else -1), float)[column.codes]
        self.refuse("weight-missing", (weights < 1e-9) & (weights != 0))
        return weights

    def stated(self, title: str, row: int = 0) -> dict[str, str]:
        columns = {key: column for (key, about), column in self.statements.items() if about in ("", fold(title))}
        stated = {key: column.values[column.codes[row]] for key, column in columns.items() if len(self)}
        return stated | {key: fold(stated[key]) for key in stated.keys() - {"gold"}} | {"title": title}

    def question(self, title: str, profile: Profile) -> Question:
        """From a profile with a row for each of the table's, once counts and weights are applied."""
        stated = self.stated(title)
        unranked = self.source.setting(UNRANKED, stated.get("unranked"))
        profile = replace(profile, counts=self.counts, weights=self.weights)
        if not self.counts.all():
            profile = profile.take(np.flatnonzero(self.counts))
        return stated_question(profile if profile.shape == "ratings" else replace(profile, unranked=unranked), stated)


def _read_count(text: str) -> int:
    if not text:
        raise FileError("count-missing")
    return read_count(text)
