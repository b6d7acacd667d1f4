"""Square sparse matrices from their cells, numbered row by row. scipy's conversions take about three times as long."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tallying.engine.arrays import Floats, sums

# Up to so many cells for each amount, adding up in a dense matrix beats sorting.
CELLS_PER_AMOUNT = 2
SMALL_MATRIX = 10_000


def from_dense(matrix: Floats) -> sparse.csr_array:
    cells = np.flatnonzero(matrix != 0)
    return _from_sorted(cells, matrix.take(cells), len(matrix))


def summed(cells: NDArray[Any], amounts: Floats, size: int) -> sparse.csr_array:
    """The amounts, added up by their cell, which is row × `size` + column."""
    if (cells[1:] > cells[:-1]).all():
        return _from_sorted(cells, amounts, size)
    if size**2 <= max(CELLS_PER_AMOUNT * len(cells), SMALL_MATRIX):
        return from_dense(sums(cells, amounts, size**2).reshape(size, size))
    if amounts.min() < amounts.max():
        return sparse.csr_array((amounts, np.divmod(cells, size)), shape=(size, size))
    # Equal amounts need not follow their cells, and sorting bare numbers is far quicker.
    ordered = np.sort(cells.astype(np.int32))
    firsts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    return _from_sorted(ordered.take(firsts), np.diff(firsts, append=len(cells)) * amounts[0], size)


def _from_sorted(cells: NDArray[Any], amounts: Floats, size: int) -> sparse.csr_array:
    cells = cells.astype(np.int32, copy=False)
    starts = cells.searchsorted(np.arange(size + 1, dtype=np.int32) * size).astype(np.int32)
    return sparse.csr_array((amounts, cells - cells // size * size, starts), shape=(size, size))
