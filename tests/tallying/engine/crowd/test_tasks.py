import json
from collections import Counter

import numpy as np
import pytest

from tallying.engine import CountError, Election, Question
from tallying.engine.crowd.simulation import CROWDS, SimulatedCrowd
from tallying.engine.crowd.tasks import Pool, propose_tasks
from tallying.engine.document import count_election
from tallying.engine.registry import get_method


def pool(size, seen=10, **others):
    return Pool([str(item) for item in range(size)], [seen] * size, **others)


def result(aim, *means, top_k=10, reach=0.6):
    intervals = [{str(item): [mean - reach, mean + reach] for item, mean in enumerate(each)} for each in means]
    return {
        "results": [{"intervals": each} for each in intervals],
        "shared": {"progress": {"aim": aim, "top_k": top_k}},
    }


def shown(tasks):
    return np.array([task.options for task in tasks])


LADDER = np.linspace(5, -5, 100)


@pytest.mark.parametrize("size", [2, 4, 8])
def test_the_first_tasks_show_every_item_equally_often(size):
    tasks = propose_tasks([Pool(pool(40).options)], None, size=size, count=120 // size, seed=1)
    assert np.bincount(shown(tasks).ravel()).tolist() == [3] * 40
    assert all(len(set(task.options)) == size for task in tasks)


def test_the_seed_decides_the_batch():
    def batch(seed):
        return propose_tasks([pool(100)], result("order", LADDER), size=3, count=20, seed=seed)

    assert batch(1) == batch(1) != batch(2)


def test_an_item_seen_too_seldom_comes_first_however_hopeless():
    neglected = Pool(pool(100).options, [10] * 99 + [1])
    tasks = propose_tasks([neglected], result("top", LADDER), size=2, count=2, seed=0)
    assert all(99 in task.options for task in tasks)


def test_for_the_order_close_items_meet_and_tasks_are_varied():
    pairs = shown(propose_tasks([pool(100)], result("order", LADDER), size=2, count=200, seed=0))
    assert np.median(np.ptp(pairs, axis=1)) < 10
    assert len(np.unique(np.sort(pairs), axis=0)) > 160
    assert 0.4 < np.mean(pairs[:, 0] < pairs[:, 1]) < 0.6


def test_for_the_top_the_border_gets_all_but_a_random_tenth():
    pairs = shown(propose_tasks([pool(100)], result("top", LADDER), size=2, count=400, seed=0))
    assert 0.05 < np.mean(pairs.max(axis=1) > 30) < 0.15


def test_for_the_best_of_each_group_the_close_race_gets_the_tasks():
    stored = result("best", [4, 0, 0, -4], [1, 1, 0, -2], [5, 0, -2, -3])
    tasks = propose_tasks([pool(4)] * 3, stored, size=8, count=30, seed=0)
    assert Counter(task.question for task in tasks)[1] >= 24
    assert {tuple(sorted(task.options)) for task in tasks} == {(0, 1, 2, 3)}


def test_gold_and_lone_options_are_never_proposed():
    pools = [pool(3, 0, gold=True), pool(1, 0), pool(5)]
    assert {task.question for task in propose_tasks(pools, None, size=2, count=20, seed=0)} == {2}
    assert propose_tasks(pools[:2], None, size=2, count=20, seed=0) == []


def test_a_failed_recount_falls_back_to_random_tasks():
    failed = {"results": [{"error": "out of memory"}], "shared": {}}
    assert propose_tasks([pool(9)], failed, size=2, count=5, seed=0) == propose_tasks(
        [pool(9)], None, size=2, count=5, seed=0
    )


@pytest.mark.parametrize("size", [1, 9])
def test_a_size_out_of_range_is_refused(size):
    with pytest.raises(CountError, match="from 2 to 8"):
        propose_tasks([pool(20)], None, size=size, count=1, seed=0)


def test_the_stored_result_of_a_real_recount_steers_the_choice():
    crowd = SimulatedCrowd(CROWDS["B"], 0)
    truth = np.linspace(3, -3, 30)
    ballots = crowd.judge(truth, crowd.random_tasks(30, 400, 3))
    election = Election([Question("", ballots, ["crowd"], {"aim": "top", "top_k": 3})], aligned=False)
    stored = json.loads(json.dumps(count_election(get_method("crowd"), election, [], "lot")))
    tasks = propose_tasks([Pool(ballots.options, np.bincount(ballots.items))], stored, size=3, count=50, seed=0)
    assert np.mean(shown(tasks) < 10) > 0.8
