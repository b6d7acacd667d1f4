from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import PasswordMail
from polls.core.lifecycle import close_poll
from rankwell.celery import LANES, app
from rankwell.demo import add_demo_polls
from tallying.models import Result
from tests.fixtures.people import vote
from workqueue import lookout, sweeps
from workqueue.attempts import MAX_ATTEMPTS
from workqueue.lanes import Lane

HOUR = timedelta(hours=1)
pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def look(monkeypatch):
    """Asks one lookout again and again, with no pause between its questions."""
    app.loader.import_default_modules()
    for lane in LANES:
        monkeypatch.setitem(sweeps.sweeps, lane, [sweeps.Sweep(each.run, each.when, 0) for each in sweeps.sweeps[lane]])
    watching = lookout.Lookout(dict.fromkeys(LANES, 0))
    return lambda: list(watching.lanes_with_work(LANES))


def work_off(look):
    for _turn in range(10):
        for lane in look():
            sweeps.take_turn(lane)
    assert look() == []


def advance(monkeypatch, span):
    later = timezone.now() + span
    monkeypatch.setattr(timezone, "now", lambda: later)


def test_every_kind_of_poll_leaves_the_workers_at_rest_and_then_a_look_is_one_query(look):
    polls = add_demo_polls()
    assert Lane.QUICK in look()
    work_off(look)
    for poll in polls:
        if poll.box.takes_ballots:
            close_poll(poll, None)
    work_off(look)
    with CaptureQueriesContext(connection) as queries:
        assert look() == []
    assert len(queries) == 1


def test_a_ballot_is_noticed_until_it_is_counted(look, make_poll):
    poll = make_poll(["a", "b"])
    work_off(look)
    vote(poll, "a>b")
    assert look() == look() == [Lane.QUICK, Lane.SLOW]
    work_off(look)


@pytest.mark.parametrize("moment", ["opens_at", "closes_at", "leased_until"])
def test_work_that_the_clock_brings_is_noticed_on_time(look, make_poll, monkeypatch, moment):
    monkeypatch.setattr(lookout, "LONGEST_SILENCE", 2 * HOUR)
    at = timezone.now() + HOUR
    if moment == "leased_until":
        vote(make_poll(["a", "b"]), "a>b")
        Result.objects.update(lease="of a dead worker", leased_until=at)
    else:
        make_poll(opened=moment == "closes_at", **{moment: at})
    for _turn in range(3):
        for lane in look():
            sweeps.take_turn(lane)
    advance(monkeypatch, HOUR)
    assert Lane.QUICK in look()


def test_work_without_an_alarm_is_noticed_after_the_longest_silence(look, monkeypatch):
    at = timezone.now() + lookout.LONGEST_SILENCE / 2
    sweeps.sweep(Lane.HEAVY, when=lambda: timezone.now() > at)(lambda: None)
    assert look() == look() == []
    advance(monkeypatch, lookout.LONGEST_SILENCE)
    assert look() == [Lane.HEAVY]


def test_beat_wakes_the_mail_worker_without_knowing_the_mail_server(look, owner, settings):
    settings.EMAIL_URL, settings.REDIS_URL = "", "redis://127.0.0.1/0"  # which nothing here calls
    PasswordMail.objects.create(user=owner)
    assert look() == [Lane.MAIL]


def test_in_an_outage_every_lane_is_woken_but_not_without_pause(look):
    def refuse(*_):
        raise OperationalError

    with connection.execute_wrapper(refuse):
        assert look() == list(LANES)
        assert look() == []


def test_an_election_whose_count_failed_leaves_the_workers_at_rest(look, make_poll):
    poll = make_poll(["a", "b"], access="roll", secret=False)
    close_poll(poll, None)
    Result.objects.update(attempts=MAX_ATTEMPTS)
    work_off(look)
    assert not poll.records.exists()
