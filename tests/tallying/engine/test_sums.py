import itertools

import numpy as np
import pytest

from tallying.engine import Ballot, Profile, sums
from tallying.engine.totals import Totals


def random_ballot(random, size, strict):
    shown = random.permutation(size)[: random.integers(size + 1)].tolist()
    ranked = shown if strict else shown[: random.integers(len(shown) + 1)]
    levels = range(len(ranked)) if strict else np.sort(random.integers(0, 4, len(ranked)))
    tiers = [
        [item for item, _ in tier] for _, tier in itertools.groupby(zip(ranked, levels, strict=True), lambda x: x[1])
    ]
    return Ballot(tiers, shown=shown if random.random() < 0.5 else None, weight=random.choice([1, 1, 1, 2.5]))


@pytest.mark.parametrize("size", [1, 5, 30, 101])
@pytest.mark.parametrize("unranked", ["last", "unknown"])
@pytest.mark.parametrize("strict", [True, False])
def test_totals_are_those_of_a_count_ballot_by_ballot(size, unranked, strict, monkeypatch):
    monkeypatch.setattr(sums, "SLICE_ENTRIES", 3 * size)
    random = np.random.default_rng(size)
    ballots = [random_ballot(random, size, strict) for _ in range(25)]
    wins, ties, places, firsts = *np.zeros((3, size, size)), np.zeros(size)
    for ballot in (ballot for ballot in ballots if ballot.tiers):
        seen, ranked = range(size) if ballot.shown is None else ballot.shown, set(itertools.chain(*ballot.tiers))
        rest = [item for item in seen if item not in ranked] if unranked == "last" else []
        for upper, lower in itertools.combinations([*ballot.tiers, rest], 2):
            wins[np.ix_(upper, lower)] += ballot.weight
        for tier in [*ballot.tiers, rest if ballot.shown else []]:
            ties[np.ix_(tier, tier)] += ballot.weight * (1 - np.eye(len(tier)))
        for number, tier in enumerate(ballot.tiers):
            places[tier, sum(map(len, ballot.tiers[:number]))] += ballot.weight
        firsts[ballot.tiers[0]] += ballot.weight * (len(ballot.tiers[0]) == 1)

    totals = Totals.of(Profile.from_ballots(ballots, list(map(str, range(size))), unranked=unranked))
    assert totals.pairwise.tolist() == wins.tolist()
    assert totals.ties.toarray().tolist() == ties.tolist()
    assert totals.firsts.tolist() == firsts.tolist()
    assert totals.ranked.tolist() == places.sum(axis=1).tolist()
    assert totals.places.tolist() == places[:, : size if size <= 100 else 0].tolist()


@pytest.mark.parametrize("size", [6, 1_200])
def test_like_ballots_of_one_length_add_up_as_they_do_among_others(size, monkeypatch):
    monkeypatch.setattr(sums, "MOST_WAITING", 40)
    options, shown = list(map(str, range(size))), np.random.default_rng(0).random((50, size)).argsort()[:, :3].tolist()
    ballots = [Ballot([[item] for item in items], shown=items, count=2) for items in shown]
    alone, among = (
        Totals.of(Profile.from_ballots(each, options)) for each in (ballots, [*ballots, Ballot([], shown=[0])])
    )
    assert alone.wins.sum() == 2 * 3 * 50
    for name in ("pairwise", "ranked", "firsts", "places", "seen"):
        assert np.array_equal(getattr(alone, name), getattr(among, name))
