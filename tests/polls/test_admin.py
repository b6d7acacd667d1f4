import pytest
from django.contrib import admin
from django.urls import reverse

from accounts.models import User
from tallying.models import Ballot, BatchPiece, Bundle, Result, State
from tests.fixtures.people import count_everything, vote
from tests.support import DINNER


@pytest.fixture
def operator(db, client):
    client.force_login(User.objects.create_superuser("operator@example.org"))
    return client


def page_of(poll):
    return reverse("admin:polls_poll_change", args=[poll.pk])


def test_the_operator_sees_charts_freshness_and_why_a_count_failed(operator, make_poll):
    poll = make_poll()
    for ranking in DINNER:
        vote(poll, ranking)
    assert "Waiting for a worker" in operator.get(page_of(poll)).text
    count_everything()
    Result.objects.filter(job="plackett-luce").update(error="Out of memory")

    page = operator.get(page_of(poll)).text
    assert all(part in page for part in ("<svg", "44.5%", "Current", "Out of memory"))
    assert "Failed" in operator.get(reverse("admin:polls_poll_changelist")).text
    assert "Out of memory" in operator.get(reverse("admin:tallying_result_changelist"), {"health": "failed"}).text


def test_the_operator_opens_recounts_and_closes(operator, make_poll):
    poll = make_poll(opened=False)
    seen = []
    for step in ("open", "recount", "close"):
        operator.post(reverse("admin:polls_poll_step", args=[poll.pk]), {"step": step})
        poll.box.refresh_from_db()
        seen.append((poll.state, poll.box.revision))
    assert seen == [(State.OPEN, 2), (State.OPEN, 3), (State.CLOSED, 4)]


def test_the_admin_can_alter_no_ballot_and_no_poll(operator, make_poll):
    poll = make_poll()
    assert not any(admin.site.is_registered(model) for model in (Ballot, Bundle, BatchPiece))
    assert operator.post(page_of(poll), {"title": "Changed"}).status_code == 403
    assert operator.post(reverse("admin:polls_poll_delete", args=[poll.pk]), {"post": "yes"}).status_code == 403


def test_a_secret_poll_shows_the_operator_nothing_while_it_is_open(operator, make_poll):
    poll = make_poll(secret=True)
    for ranking in DINNER:
        vote(poll, ranking)
    count_everything()
    page = operator.get(page_of(poll)).text
    assert "not counted until the poll closes" in page
    assert "fried chicken" not in page


def test_an_owner_is_no_operator(client, owner, make_poll):
    client.force_login(owner)
    poll = make_poll()
    assert client.get(page_of(poll)).status_code == 302
    client.post(reverse("admin:polls_poll_step", args=[poll.pk]), {"step": "close"})
    poll.box.refresh_from_db()
    assert poll.state == State.OPEN
