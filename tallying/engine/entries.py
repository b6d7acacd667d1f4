"""Puts ballots into the flat arrays of a Profile."""

from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallying.engine.errors import CountError

UNRANKED = -1
FEW_ROWS = 500


def index_rankings(rankings: Iterable[Sequence[Any]], options: Sequence[str] | None) -> tuple[list[str], Any, Any, Any]:
    """Keys, lengths, items and tiers (None if strict). Without `options`, keys go by first appearance."""
    index = {key: position for position, key in enumerate(() if options is None else options)}
    if isinstance(rankings, list):
        # Without ties, no loop in Python is needed. A tie or a stray key is not found, and takes the long way.
        with suppress(KeyError, TypeError):
            return _index_strict_rankings(rankings, options)
    lengths, items, tiers = array("i"), array("i"), array("i")
    for number, ranking in enumerate(rankings, 1):
        before = len(items)
        for tier, entry in enumerate(ranking):
            for key in entry if isinstance(entry, list | tuple | set | frozenset) else (entry,):
                if key not in index:
                    if options is not None:
                        raise CountError("ranks-no-option", ballot=number, key=str(key))
                    index[key] = len(index)
                items.append(index[key])
                tiers.append(tier)
        lengths.append(len(items) - before)
    return list(index if options is None else options), lengths, items, tiers


def _index_strict_rankings(
    rankings: list[Sequence[Any]], options: Sequence[str] | None
) -> tuple[list[str], Any, Any, Any]:
    keys = list(dict.fromkeys(chain.from_iterable(rankings)) if options is None else options)
    index = {key: position for position, key in enumerate(keys) if not isinstance(key, tuple | frozenset)}
    lengths = np.fromiter(map(len, rankings), np.int64, len(rankings))
    found = map(index.__getitem__, chain.from_iterable(rankings))
    # Python packs them into bytes faster than numpy takes them one by one.
    items = np.frombuffer(bytes(found), np.uint8) if len(keys) <= 256 else np.fromiter(found, np.int32, lengths.sum())
    return keys, lengths, items, None


def common_length(lengths: NDArray[np.int64]) -> int:
    """That of every ballot, or 0 if they differ."""
    return int(lengths[0]) if len(lengths) and (lengths == lengths[0]).all() else 0


def are_strict(tiers: NDArray[np.int16], lengths: NDArray[np.int64]) -> bool:
    """Whether no ballot lists options as tied or unranked. Only tiers that run 0, 1, 2 to the end add up to so much."""
    return bool(2 * tiers.sum(dtype=np.int64) == lengths @ lengths - len(tiers))


def places_listed(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int16]:
    """Each entry's place in its ballot, from 0."""
    if width := common_length(lengths):
        return np.tile(np.arange(width, dtype=np.int16), len(lengths))
    firsts = np.repeat(starts[:-1].astype(np.int32), lengths)
    return (np.arange(len(firsts), dtype=np.int32) - firsts).astype(np.int16)


def sort_into_tiers(
    starts: NDArray[np.int64], items: NDArray[Any], marks: NDArray[Any]
) -> tuple[NDArray[np.intp] | slice, NDArray[np.int16]]:
    """The order that sorts each ballot by mark (low first, NaN last), and the gapless tiers in that order."""
    lengths = np.diff(starts)
    opens = np.zeros(len(items), bool)
    opens[starts[:-1][lengths > 0]] = True
    follows = (marks[1:] > marks[:-1]) | ((marks[1:] == marks[:-1]) & (items[1:] > items[:-1]))
    order: NDArray[np.intp] | slice = slice(None)
    if not (follows | opens[1:]).all():
        order = _sorting(starts, lengths, items, marks)
    marks = marks[order]
    steps = np.zeros(len(items), np.int32)
    np.cumsum(marks[1:] != marks[:-1], out=steps[1:])
    steps -= np.repeat(steps[opens], lengths[lengths > 0])
    steps[np.isnan(marks)] = UNRANKED
    return order, steps.astype(np.int16)


def _sorting(
    starts: NDArray[np.int64], lengths: NDArray[np.int64], items: NDArray[Any], marks: NDArray[Any]
) -> NDArray[np.intp]:
    if width := common_length(lengths):  # three times as fast as sorting across all entries
        return (np.lexsort((items.reshape(-1, width), marks.reshape(-1, width))) + starts[:-1, None]).ravel()
    return np.lexsort((items, marks, np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)))


def byte_order(parts: Sequence[NDArray[np.uint8]]) -> NDArray[np.intp]:
    """For rows of bytes, given as parts side by side: each one's place among the different rows, in byte order."""
    if len(parts[0]) <= FEW_ROWS:
        rows = np.hstack(parts)
        return np.unique(rows.view(f"V{rows.shape[1]}").ravel(), return_inverse=True)[1]
    # Integers sort far quicker than bytes, so each column that varies becomes a digit of one.
    keys, limit = np.zeros(len(parts[0]), np.int64), 1
    for column in chain.from_iterable(part.T.copy() for part in parts if (part != part[0]).any()):
        low, high = int(column.min()), int(column.max())
        if low == high:
            continue
        if limit * (high - low + 1) > np.iinfo(np.int64).max:
            different, keys = np.unique(keys, return_inverse=True)
            limit = len(different)
        keys *= high - low + 1
        keys += column - low
        limit *= high - low + 1
    return np.unique(keys, return_inverse=True)[1]
