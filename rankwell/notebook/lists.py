"""Python's and numpy's own values, as the columns that the reader of tables takes."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

RANKING = "ranking"  # the heading of a column that came without one


def columns_of_values(ballots: Any) -> dict[str, list[Any]]:
    """From a list of rankings, a list of rows by heading, or columns by heading."""
    if isinstance(ballots, Mapping):
        return {heading: list(map(plain_cell, cells)) for heading, cells in ballots.items()}
    if not isinstance(ballots, Iterable) or isinstance(ballots, bytes | Set) or hasattr(ballots, "read"):
        raise TypeError(f"Give a path, a data frame or a list of rankings, not {type(ballots).__name__}.")
    rows = list(ballots)
    if rows and all(isinstance(row, Mapping) for row in rows):
        headings = dict.fromkeys(heading for row in rows for heading in row)
        return {heading: [plain_cell(row.get(heading)) for row in rows] for heading in headings}
    if any(isinstance(row, Mapping) for row in rows):
        raise TypeError("Give a list of rankings or a list of rows by heading, not a list of both.")
    return {RANKING: list(map(plain_cell, rows))}


def plain_cell(value: Any) -> Any:
    """A sequence is a ranking, and a set is a tie, as it has no order."""
    if type(value) is list and set(map(type, value)) == {str} and all(map(str.strip, value)):
        return value  # as nearly every ranking is
    if isinstance(value, np.float32 | np.float16):
        return float(str(value))  # widened, 4.1 would be 4.0999999
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Set):
        return [_tier(value)]
    return list(map(_tier, value)) if isinstance(value, list | tuple | range) else value


def _tier(tier: Any) -> list[Any]:
    """Without the gaps that pad a short ranking."""
    if isinstance(tier, str):
        return [tier] if tier.strip() else []
    if type(tier) is int:
        return [tier]
    if isinstance(tier, Set):
        tier = sorted(tier, key=str)
    options = list(map(plain_cell, tier if isinstance(tier, list | tuple | np.ndarray) else [tier]))
    for option in options:
        if not isinstance(option, str | int | float | None):
            raise TypeError(f"An option is a name or a number, not {option!r}.")
    return [option for option in options if option not in (None, "") and option == option]  # NaN differs from itself
