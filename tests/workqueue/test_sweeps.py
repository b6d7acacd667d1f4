from rankwell.celery import LANES
from workqueue import sweeps
from workqueue.lanes import Lane


def test_a_turn_runs_every_due_sweep_though_one_fails(monkeypatch, caplog):
    monkeypatch.setitem(sweeps.sweeps, Lane.HEAVY, [])
    ran = []
    sweeps.sweep(Lane.HEAVY, when=bool)(lambda: 1 / 0)
    sweeps.sweep(Lane.HEAVY, when=bool, every=3600)(lambda: ran.append("hourly"))
    sweeps.sweep(Lane.HEAVY, when=bool)(lambda: ran.append("always"))
    sweeps.take_turn("heavy")
    sweeps.take_turn("heavy")
    assert ran == ["hourly", "always", "always"]
    assert "ZeroDivisionError" in caplog.text


def test_the_processes_know_every_lane():
    assert list(LANES) == Lane.values
