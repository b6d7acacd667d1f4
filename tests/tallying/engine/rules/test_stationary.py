import numpy as np
import pytest

from tallying.engine.rules.stationary import BLOCK_STATES, log_stationary


@pytest.mark.parametrize("size", [BLOCK_STATES + 1, BLOCK_STATES + 2, 300])
def test_a_chain_of_several_blocks_keeps_its_tiny_shares_exact(size):
    """Where as much flows into each state as out of it, the shares are known."""
    random = np.random.default_rng(0)
    flows = sum(random.random() * np.eye(size)[random.permutation(size)] for _ in range(5))
    np.fill_diagonal(flows, 0)
    logs = random.uniform(-100, 0, size)
    found = log_stationary(flows / np.exp(logs)[:, None])
    assert found == pytest.approx(logs - np.logaddexp.reduce(logs), abs=1e-10)
