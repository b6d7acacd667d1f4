import numpy as np
import pytest

from tallying.engine import Profile
from tallying.engine.budgets.market import Market
from tallying.engine.budgets.projects import Projects
from tallying.engine.lot import Lot
from tallying.engine.registry import get_method


@pytest.mark.parametrize("exclusive", [[], ["0", "1", "2"]])
@pytest.mark.parametrize("seed", range(3))
def test_a_run_that_stops_early_knows_whether_the_whole_would_overspend(seed, exclusive):
    random = np.random.default_rng(seed)
    profile = Profile.from_rankings(random.random((40, 12)).argsort()[:, :3])
    costs = dict(zip(profile.options, random.integers(10, 200, 12).tolist(), strict=True))
    given = {"budget": 500, "decimals": 0, "costs": costs, "exclusive": exclusive}
    market = Market(Projects.of(profile, get_method("equal-shares").prepare(profile.options, "ranking", given)), Lot())
    overspent = [market.buy(share).spent > 500 for share in range(1, 60)]
    assert [market.overspends(share) for share in range(1, 60)] == overspent
    assert set(overspent) == {True, False}
