"""A column for each rank, whose cells are options: forms and cast vote records."""

import re
from collections import Counter
from collections.abc import Container, Sequence

import numpy as np
from numpy.typing import NDArray

from tallying.engine import Profile, Question
from tallying.engine.names import fold
from tallying.engine.settings import Setting
from tallying.formats.errors import FileError
from tallying.formats.layouts.cells import EMPTY, FILLERS, MARKERS, OVERVOTED, SKIPPED, UNDERVOTE
from tallying.formats.layouts.direction import runs_backwards
from tallying.formats.layouts.families import MarkGrid
from tallying.formats.layouts.table import Column, Table, first_rows_of
from tallying.formats.layouts.ticks import ticks_of
from tallying.formats.pile import Options, clean, in_name_order
from wording import Message
from wording.language import gettext_noop as _

OVERVOTE = Setting(
    "overvote",
    _("After an overvote, go on to the next rank (skip) or end the ballot (stop)."),
    "skip",
    ("skip", "stop"),
)
WITH_NUMBER = re.compile(r"(.*\S)\s*\(\d+\)")


def read_ranks(title: str, columns: Sequence[Column], table: Table) -> Question:
    if runs_backwards(title or columns[0].heading.text, table):
        columns = columns[::-1]
    options, meanings = _options(columns, table)
    grid = np.empty((len(table), len(columns)), np.int16)
    for at, column in enumerate(columns):
        grid[:, at] = np.array([meanings[value] for value in column.values], np.int16)[column.codes]
    table.source.tell("column-for-each-rank")
    first = columns[0].heading.label
    table.source.best = Message("column-is-best", heading=first) if first else Message("first-is-best")
    return table.question(title, in_name_order(_profile(grid, options, table)))


def read_marks(question: MarkGrid, table: Table) -> Question:
    """A column for each option in each rank. Two marks in one rank are an overvote."""
    options, by_option = Options(), list(question.ranks.values())
    grid = np.full((len(table), len(by_option[0])), EMPTY, np.int16)
    for name, columns in question.ranks.items():
        item = options.declare(name, table.source)
        for rank, column in enumerate(columns):
            marked = ticks_of(table, column)
            grid[marked, rank] = np.where(grid[marked, rank] == EMPTY, item, OVERVOTED)
    table.source.tell("column-for-each-mark")
    table.source.best = Message("rank-one-is-best")
    return table.question(question.title, _profile(grid, options, table))


def _profile(grid: NDArray[np.int16], options: Options, table: Table) -> Profile:
    _report_marks(grid, options, table)
    if table.source.setting(OVERVOTE) == "stop":
        table.skip("after-overvote", _drop(grid, np.logical_or.accumulate(grid == OVERVOTED, axis=1)))
    table.skip("repeated-choices", _drop(grid, _repeats(grid)))
    return Profile.from_rankings(np.maximum(grid, EMPTY), options.names)


def _options(columns: Sequence[Column], table: Table) -> tuple[Options, dict[str, int]]:
    """In reading order, so that each option gets its first spelling; and the option or marker that each cell is."""
    options, meanings = Options(), dict[str, int]()
    if max(len(column.values) for column in columns) > 10 * options.limit:
        raise FileError("too-many-options", limit=options.limit)
    cells = first_rows_of(sorted(columns, key=lambda column: column.position))
    known = {fold(clean(value)) for value in cells}
    markers = MARKERS | {name: UNDERVOTE for name in FILLERS if name in known and _only_fills(name, columns)}
    numbered = Counter(fold(match[1]) for name in known if (match := WITH_NUMBER.fullmatch(name)))
    for value, row in cells.items():
        table.source.line = int(table.lines[row])
        # A cast vote record may give a candidate's number in one rank and not in the next.
        match = WITH_NUMBER.fullmatch(value)
        name = match[1] if match and fold(match[1]) in known and numbered[fold(match[1])] == 1 else value
        meanings[value] = markers.get(fold(clean(name))) or _overvote(name, known) or options[name]
    table.source.line = None
    return options, meanings


def _only_fills(name: str, columns: Sequence[Column]) -> bool:
    """Whether it only pads ballots out. An option would be ranked above another, or first and alone."""
    folded = [list(map(fold, column.values)) for column in columns]

    def cells_in(names: Container[str]) -> NDArray[np.bool_]:
        found = (np.array([value in names for value in values], bool) for values in folded)
        return np.stack([each[column.codes] for each, column in zip(found, columns, strict=True)], axis=1)

    own, named = cells_in({name}), ~cells_in({name, *MARKERS})
    above_a_name = (np.logical_or.accumulate(own, axis=1) & named).any()
    return not above_a_name and not (own[:, 0] & (own.sum(axis=1) == 1)).any()


def _overvote(cell: str, known: Container[str]) -> int | None:
    """Several options in one rank. No name has a bar in it beside another's, but one may have a comma."""
    tied = [fold(part) in known for part in re.split("[=>]", cell)]
    if len(tied) > 1 and all(tied):
        raise FileError("several-in-one-rank", text=cell)
    for signs, enough in (("[\n|]", any), ("[,;]", all)):
        parts = [fold(part) in known for part in re.split(signs, cell) if part.strip()]
        if len(parts) > 1 and enough(parts):
            return OVERVOTED
    return None


def _report_marks(grid: NDArray[np.int16], options: Options, table: Table) -> None:
    later_choice = np.logical_or.accumulate(grid[:, ::-1] >= 0, axis=1)[:, ::-1]
    table.skip("undervotes", grid == UNDERVOTE)
    table.skip("skipped-ranks", (grid == SKIPPED) | ((grid == EMPTY) & later_choice))
    table.skip("overvotes", grid == OVERVOTED)
    if options.knows("UWI"):
        cells = int((grid == options["UWI"]).sum())
        table.source.tell("write-ins", cells=cells)


def _repeats(grid: NDArray[np.int16]) -> NDArray[np.bool_]:
    """Choices that an earlier rank has. Few ballots have any, and sorting finds those quicker than it finds where."""
    ordered, repeats = np.sort(grid, axis=1), np.zeros(grid.shape, bool)
    rows = np.flatnonzero(((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any(axis=1))
    order = np.argsort(grid[rows], axis=1, kind="stable")
    repeats[rows[:, None], order[:, 1:]] = ordered[rows, 1:] == ordered[rows, :-1]
    return repeats


def _drop(grid: NDArray[np.int16], where: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Empties these cells, and returns those that held a choice."""
    choices = where & (grid >= 0)
    grid[where] = EMPTY
    return choices
