"""A data frame as the columns that the reader of tables takes, with no loop over its rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.dependencies import is_pandas_like_dataframe, is_pandas_like_series
from numpy.typing import NDArray

from rankwell.notebook.lists import RANKING, plain_cell
from tallying.formats.layouts.loading import Cells

# What pandas calls a column that had no heading in its file.
UNNAMED = re.compile(r"Unnamed: \d+(_level_\d+)?")
SAMPLED_CELLS = 10_000


def as_frame(ballots: Any) -> nw.DataFrame[Any] | None:
    """None if it is no frame. A series is a frame of one column, and a lazy frame is collected."""
    if is_pandas_like_series(ballots):
        ballots = ballots.to_frame(ballots.name or RANKING)
    if is_pandas_like_dataframe(ballots):
        ballots = _as_saved(ballots)
    frame = nw.from_native(ballots, pass_through=True, allow_series=True)
    if isinstance(frame, nw.Series):
        return frame.alias(frame.name or RANKING).to_frame()
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def columns_of_frame(frame: nw.DataFrame[Any]) -> dict[str, Cells]:
    return {heading: SeriesCells(frame.get_column(heading)) for heading in frame.columns}


def _as_saved(frame: Any) -> Any:
    """A pandas frame with one row of headings, and with its index as columns unless that only numbers the rows."""
    names = list(frame.columns)
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        names = [*frame.index.names, *names]
        frame = frame.set_axis(range(frame.shape[1]), axis=1).rename_axis([None] * frame.index.nlevels).reset_index()
    headings: dict[str, None] = {}
    for heading in map(_heading, names):
        while heading in headings:
            heading += " "  # narwhals needs them to differ, and the reader trims them again
        headings[heading] = None
    return frame.set_axis(list(headings), axis=1)


def _heading(name: Any) -> str:
    """Two levels are a question and its option, as in a form's export."""
    levels = [str(level) for level in (name if isinstance(name, tuple) else [name]) if level not in (None, "")]
    *question, last = [level for level in levels if not UNNAMED.fullmatch(level)] or [""]
    return f"{' '.join(question)} [{last}]" if question else last


@dataclass
class SeriesCells:
    series: nw.Series[Any]

    def __len__(self) -> int:
        return len(self.series)

    def at(self, rows: NDArray[np.intp]) -> Sequence[Any]:
        return _values(self.series[rows])

    def coded(self) -> tuple[Sequence[Any], NDArray[np.integer]]:
        series = self.series
        if series.implementation.is_pandas_like():
            try:
                codes, distinct = _factorized(series.to_native())
            except (TypeError, NotImplementedError):  # lists, which cannot be hashed
                return _values(series), np.arange(len(series))
            values = _values(nw.from_native(distinct.to_series(), series_only=True))
            return [None, *values], codes + 1  # what is missing has the code -1
        if series.dtype.is_nested() or series.dtype in (nw.Object, nw.Unknown):
            return _values(series), np.arange(len(series))
        series = series.cast(nw.String) if series.dtype in (nw.Categorical, nw.Enum) else series
        distinct = series.unique()
        coded = series.replace_strict(distinct.to_list(), range(len(distinct)), return_dtype=nw.Int32)
        return _values(distinct), coded.to_numpy()


def _factorized(series: Any) -> tuple[NDArray[np.integer], Any]:
    """pandas' `factorize`, which hashes the text of every cell.

    In a frame that was read from a file, equal cells are one object, and telling objects apart is four times as fast.
    """
    if series.dtype.name != "object" and getattr(series.dtype, "storage", None) != "python":
        return series.factorize()
    addresses = np.frombuffer(np.asarray(series.array).tobytes(), np.intp)
    if len(np.unique(addresses[:SAMPLED_CELLS])) > SAMPLED_CELLS / 2:
        return series.factorize()
    objects, different = type(series)(addresses).factorize()
    rows = np.zeros(len(different), np.intp)
    rows[objects] = np.arange(len(objects))
    codes, distinct = series.iloc[rows].factorize()
    return codes[objects], distinct


def _values(series: nw.Series[Any]) -> list[Any]:
    """With None for each of the ways in which a frame says that a cell is empty."""
    values = series.to_numpy() if series.dtype == nw.Float32 else series.to_list()
    empty = series.is_null().to_list()
    return [None if missing else plain_cell(value) for value, missing in zip(values, empty, strict=True)]
