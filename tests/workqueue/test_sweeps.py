from rankwell.celery import LANES, app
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


def test_the_turn_that_a_worker_sends_itself_never_expires(settings):
    settings.REDIS_URL = ""
    sweeps.start_turn("a lane of this test")
    with app.connection_for_read() as broker:
        message = broker.default_channel.basic_get("a lane of this test", no_ack=True)
    assert message.headers["expires"] is None


def test_the_processes_know_every_lane():
    assert list(LANES) == Lane.values
