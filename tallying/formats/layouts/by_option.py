"""A column for each option, whose cells are ranks, points, ratings or ticks."""

from collections.abc import Callable, Sequence
from math import inf, nan

import numpy as np
from numpy.typing import NDArray

from tallying.engine import Profile, Question
from tallying.engine.ballot import Shape
from tallying.engine.names import fold
from tallying.engine.settings import Setting
from tallying.formats.errors import FileError
from tallying.formats.layouts.cells import NO_OPINION, NO_RANK, rank_reader
from tallying.formats.layouts.families import Grid
from tallying.formats.layouts.table import Column, Table
from tallying.formats.layouts.ticks import ticks_of
from tallying.formats.numerals import NUMBER
from tallying.formats.pile import Options
from wording import Message
from wording.language import gettext_noop as _

BEST = Setting(
    "best", _("Which end is best where the cells are ranks: 1 (low) or the largest (high)."), "low", ("low", "high")
)
CELLS = Setting("cells", _("What the numbers under the options are."), choices=("ranks", "points", "ratings"))
ZERO = Setting(
    "zero", _("Whether a 0 among ranks leaves the option unranked or is a rank."), choices=("unranked", "rank")
)
CELLS_OF_ROLE = {"rank": "ranks", "points": "points", "rating": "ratings", "approval": "ticks"}
NOT_COMPARED = inf


def read_options(question: Grid, table: Table) -> Question:
    source, options, columns = table.source, Options(), question.columns
    source.line = table.header_line
    for label in question.labels:
        if options.knows(label):
            raise FileError("two-columns-for-option", name=label)
        options.declare(label, source)
    cells = CELLS_OF_ROLE[table.roles[columns[0]]]
    shape: Shape = "points" if cells == "points" else "ratings" if cells == "ratings" else "ranking"
    grid = np.empty((len(table), len(columns)), np.float32 if shape == "ranking" else np.float64)
    rank = rank_reader(columns)
    for at, column in enumerate(columns):
        if cells == "ticks":
            grid[:, at] = np.where(ticks_of(table, column), 1, nan)
        else:
            grid[:, at] = np.array(_marks(column, columns, cells, rank, table), grid.dtype)[column.codes]
    if cells == "ranks":
        _orient(grid, table)
    else:
        source.best = Message("ticked-equally") if cells == "ticks" else Message("highest-is-best")
    source.tell("column-for-each-option", case=cells)
    return table.question(question.title, _profile(options.names, grid, shape))


def _marks(
    column: Column, columns: Sequence[Column], cells: str, read_rank: Callable[[str], int | None], table: Table
) -> list[float]:
    valued = cells in ("points", "ratings")
    number = table.number_reader(*columns) if valued else table.number_reader(column)

    def parse(text: str) -> float:
        if not valued and text.isdecimal() and (rank := read_rank(text)) is not None:  # nearly every cell
            return rank
        if fold(text) == NO_OPINION:
            table.source.tell("no-opinion")
            return NOT_COMPARED
        if fold(text) in NO_RANK and not (table.exported and text == "-99"):
            return nan
        if not valued and (rank := read_rank(text)) is not None:
            return rank
        if NUMBER.fullmatch(text) and (cells == "ratings" or number(text) >= 0):
            return number(text)
        raise FileError("bad-mark", case=cells, text=text, heading=column.heading.label, column=column.position + 1)

    return table.parsed(column, parse)


def _orient(grid: NDArray[np.floating], table: Table) -> None:
    """Leaves the best lowest."""
    source, high = table.source, table.source.setting(BEST) == "high"
    zero = source.setting(ZERO) or ("rank" if high and not table.header.tool else None)
    if zero != "rank" and (zeros := grid == 0).any():
        source.tell("zero-is-unranked")
        grid[zeros] = nan
    if high:
        np.negative(grid, out=grid, where=grid != NOT_COMPARED)
    source.best = Message("highest-is-best") if high else Message("rank-one-is-taken-as-best")


def _profile(names: Sequence[str], grid: NDArray[np.floating], shape: Shape) -> Profile:
    seen = grid != NOT_COMPARED
    subset = ~seen.all(axis=1)
    listed = seen & (subset[:, None] | ~np.isnan(grid))
    items = np.broadcast_to(np.arange(len(names), dtype=np.int16), grid.shape)
    if shape == "ranking" and not subset.any():  # sorting within rows here is far quicker than across all entries later
        items = np.argsort(grid, axis=1, kind="stable").astype(np.int16)
        grid = np.sort(grid, axis=1)
        listed = ~np.isnan(grid)
        if not (grid[:, 1:] == grid[:, :-1]).any():
            return Profile.from_entries(names, listed.sum(axis=1), items[listed], None)
    return Profile.from_entries(names, listed.sum(axis=1), items[listed], grid[listed], subset=subset, shape=shape)
