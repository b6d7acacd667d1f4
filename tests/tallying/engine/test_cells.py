import numpy as np
import pytest

from tallying.engine.cells import summed


@pytest.mark.parametrize("size", [3, 400])
@pytest.mark.parametrize("equal", [True, False])
@pytest.mark.parametrize("arrange", [np.asarray, np.unique, lambda cells: cells[:0]])
def test_amounts_are_added_up_by_cell(size, equal, arrange):
    random = np.random.default_rng(0)
    cells = arrange(np.append(random.integers(size**2, size=500), [0, 0, size**2 - 1]))
    amounts = np.full(len(cells), 2.5) if equal else random.integers(1, 9, len(cells)) / 2
    matrix = summed(cells, amounts, size)
    assert matrix.has_canonical_format
    assert matrix.toarray().ravel().tolist() == np.bincount(cells, amounts, size**2).tolist()
