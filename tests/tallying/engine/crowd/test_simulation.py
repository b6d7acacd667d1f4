import numpy as np
import pytest

from tallying.engine.crowd.simulation import CROWDS, Recipe, SimulatedCrowd

FAR_APART = {"middle": 0.0, "worst": -50.0, "best": 50.0}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("careful", [["best"], ["middle"], ["worst"]]),
        ("reversed", [["worst"], ["middle"], ["best"]]),
        ("keeps_order", [["middle"], ["worst"], ["best"]]),
    ],
)
def test_each_class_answers_in_its_own_way(name, answer):
    assert SimulatedCrowd(Recipe({name: 1}), 0).rank(0, FAR_APART) == answer


def test_items_that_seem_close_are_tied():
    crowd = SimulatedCrowd(Recipe({"careful": 1}, tie_within=20), 0)
    assert crowd.rank(0, {"a": 0.0, "b": 90.0, "c": 1.0}) == [["b"], ["a", "c"]]


@pytest.mark.parametrize(("name", "share"), [("careful", 1 / (1 + np.exp(-1))), ("random", 0.5)])
def test_pairs_follow_bradley_terry(name, share):
    marks = SimulatedCrowd(Recipe({name: 1}), 0).marks(np.zeros(20_000, int), np.tile([0.0, 1.0], (20_000, 1)))
    assert marks[:, 0].mean() == pytest.approx(share, abs=0.01)


def test_random_tasks_are_seeded_even_and_without_repeats():
    shown = SimulatedCrowd(CROWDS["A"], 3).random_tasks(5, 5000, 4)
    assert (shown == SimulatedCrowd(CROWDS["A"], 3).random_tasks(5, 5000, 4)).all()
    assert (np.diff(np.sort(shown), axis=1) > 0).all()
    assert np.bincount(shown[:, 3]) / 5000 == pytest.approx([0.2] * 5, abs=0.02)
