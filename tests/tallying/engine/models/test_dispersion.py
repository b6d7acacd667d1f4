import numpy as np
import pytest

from tallying.engine.models.dispersion import likeliest_rate


def test_the_search_ends_where_rounding_hides_the_peak():
    """As it does with tens of thousands of ballots. Here the two ends of a narrow range round highest."""
    calls = []

    def log_likelihood(rates):
        calls.append(rates)
        assert len(calls) < 50
        heights = -1e6 * (rates - 1) ** 2
        if np.ptp(rates) < 1e-6:
            heights[[0, -1]] = 1e-9
        return heights

    assert likeliest_rate(log_likelihood, None) == pytest.approx(1, abs=1e-6)
