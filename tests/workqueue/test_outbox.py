"""Whose fault a refusal is, and how the outbox backs off, over real SMTP."""

import smtplib
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.core.mail.backends.smtp import EmailBackend
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from accounts import mail as account_mail
from accounts.invitations import invite, new_link
from accounts.models import Invitation, Organisation, PasswordMail
from polls.core.identity import identify
from polls.elections.mail import delivery as voter_mail
from polls.elections.mail.letters import Letters
from polls.elections.mail.progress import mail_progress
from polls.elections.roll.corrections import correct_voter
from polls.elections.roll.voters import revoke_voter
from polls.models import Poll
from tests.fixtures.accounts import client_of
from tests.fixtures.elections import ABC, code_in, later, paste_roll
from workqueue import outbox
from workqueue.backoff import RUN, mail_server
from workqueue.batches import BatchLease
from workqueue.mail_limits import limits
from workqueue.models import Handover
from workqueue.outbox import LARGEST_BATCH, RETRY_DELAYS


@pytest.fixture
def election(smtp, make_poll):
    def make(voters):
        poll = make_poll(ABC, access="roll")
        paste_roll(poll, "\n".join(map(address, range(voters))))
        return poll

    return make


def address(number):
    return f"voter{number}@example.org"


def deliver(rounds=1):
    for _ in range(rounds):
        later()
        account_mail.deliver_waiting()
        voter_mail.deliver_waiting()


def statuses(mails):
    return Counter(mails.values_list("status", flat=True))


@pytest.mark.parametrize(
    ("command", "answer", "shown"),
    [
        ("DATA", "550 5.4.5 Daily user sending limit exceeded. d9-{id}", "550 5.4.5 Daily user sending limit"),
        ("RCPT", "550 5.4.5 Daily quota exceeded", "550 5.4.5 Daily quota exceeded"),
        ("DATA", "454 Throttling failure: Daily message quota exceeded", "454 Throttling failure"),
        ("DATA", "554 5.2.2 Submission quota exceeded [{id}]", "554 5.2.2 Submission quota exceeded"),
        ("RCPT", "550 <{address}>: Too many messages today ({id})", "550 … Too many messages today"),
        ("RCPT", "451 4.7.1 <{address}>: Slow down", "451 4.7.1 … Slow down"),
    ],
)
def test_a_quota_fails_no_invitation(smtp, election, command, answer, shown):
    poll, smtp.quota, smtp.quota_at, smtp.over_quota = election(11), 5, command, answer
    # The second day leaves one mail, which is too few for a run.
    for waiting in (6, 1):
        deliver(rounds=9)
        assert statuses(poll.mails) == {"sent": smtp.quota, "waiting": waiting}
        why = mail_progress(poll)["waiting"]
        assert (why["code"], shown in why["detail"], "@" in why["detail"]) == ("mail_server", True, False)
        smtp.quota += 5
    deliver()
    assert (statuses(poll.mails), mail_progress(poll)["waiting"]) == ({"sent": 11}, None)
    assert sorted(to for [to], _ in smtp.received) == sorted(map(address, range(11)))


@pytest.mark.parametrize(
    ("over", "command", "answer"),
    [
        (1, "DATA", "550 Sending limit reached"),
        (1, "DATA", "554 Transaction failed"),
        (RUN - 1, "RCPT", "550 5.7.1 Requested action not taken"),
        (RUN - 1, "RCPT", "550 Too many unknown recipients"),
    ],
)
def test_a_quota_that_stops_too_few_mails_for_a_run_is_waited_out(smtp, election, over, command, answer):
    poll, smtp.quota, smtp.quota_at, smtp.over_quota = election(2 + over), 2, command, answer
    deliver(rounds=len(RETRY_DELAYS))
    assert statuses(poll.mails) == {"sent": 2, "waiting": over}
    assert all(mail.error == answer for mail in poll.mails.filter(status="waiting"))
    assert sum(RETRY_DELAYS, timedelta()) > timedelta(days=1)
    smtp.quota += over
    deliver()
    assert statuses(poll.mails) == {"sent": 2 + over}


def test_one_run_spans_both_kinds_of_mail(smtp, election, organisation, owner):
    smtp.quota, smtp.over_quota = 0, "550 Sending limit reached"
    PasswordMail.objects.create(user=owner)
    invite(organisation, owner, "new@example.org", "observer")
    poll = election(2)
    deliver()
    assert [statuses(each) for each in (PasswordMail.objects, Invitation.objects)] == [{"waiting": 1}] * 2
    assert (statuses(poll.mails), smtp.offered) == ({"waiting": 2}, RUN)
    for url in (f"/team/{organisation.pk}/invitations/", reverse("roll", args=[poll.pk])):
        assert "The last answer was: 550 Sending limit reached" in client_of(owner).get(url).text
    smtp.quota = 4
    deliver()
    assert len(smtp.received) == 4


def test_unknown_mailboxes_fail_however_many_come_in_a_row(smtp, election):
    poll = election(6)
    smtp.replies = {address(number): ["550 5.1.1 User unknown"] for number in range(5)}
    deliver()
    assert statuses(poll.mails) == {"failed": 5, "sent": 1}


def test_like_refusals_with_accepted_mail_between_them_are_no_run(smtp, election):
    poll = election(8)
    smtp.replies = {address(number): ["550 No such user"] for number in (0, 2, 4)}
    smtp.replies |= {address(number): ["452 Mailbox full"] * 50 for number in (1, 5, 7)}
    deliver(rounds=len(RETRY_DELAYS) + 1)
    assert statuses(poll.mails) == {"failed": 6, "sent": 2}


def test_bad_addresses_that_look_like_a_run_hold_up_no_other_mail(smtp, election, owner):
    poll = election(RUN + 2)
    smtp.replies = {address(number): ["550 No such user"] * 50 for number in range(RUN)}
    deliver(rounds=3)
    assert statuses(poll.mails) == {"waiting": RUN, "sent": 2}
    assert mail_server().paused_until > timezone.now()
    PasswordMail.objects.create(user=owner)
    account_mail.deliver_waiting()
    assert len(smtp.to(owner.email)) == 1


@pytest.mark.filterwarnings("ignore:Session.login_data")  # aiosmtpd's own use of it
def test_a_wrong_password_is_tried_less_and_less_often_until_a_restart(smtp, election, owner, settings, monkeypatch):
    poll, smtp.password = election(2), "right"
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "rankwell", "wrong"
    PasswordMail.objects.create(user=owner)
    pauses = []
    for _ in range(5):
        deliver()
        voter_mail.deliver_waiting()
        pauses.append((mail_server().paused_until - mail_server().tried_at).seconds)
    assert (pauses, smtp.logins) == ([5, 30, 120, 600, 600], 5)
    assert "535 5.7.8 Authentication credentials invalid" in mail_progress(poll)["waiting"]["detail"]

    settings.EMAIL_HOST_PASSWORD = "right"
    monkeypatch.setattr("workqueue.backoff._started_at", timezone.now())
    voter_mail.deliver_waiting()
    account_mail.deliver_waiting()
    assert (len(smtp.received), mail_server().pauses) == (3, 0)


def test_a_worker_that_lacks_the_sites_address_mails_no_link(smtp, election, organisation, owner, settings):
    poll, settings.RANKWELL_URL_IS_SET = election(1), False
    PasswordMail.objects.create(user=owner)
    invite(organisation, owner, "new@example.org", "observer")
    deliver()
    assert (smtp.offered, mail_progress(poll)["waiting"]["code"]) == (0, "no_url")
    assert "sets RANKWELL_URL for the worker" in client_of(owner).get(f"/team/{organisation.pk}/invitations/").text

    settings.RANKWELL_URL_IS_SET, settings.RANKWELL_URL = True, "http://vote.example.org"
    deliver()
    assert ["http://vote.example.org/" in mail.get_content() for _, mail in smtp.received] == [True] * 3


class Killed(BaseException):
    pass


@pytest.mark.parametrize("is_far", [False, True])
def test_a_kill_loses_no_mail_and_repeats_at_most_one_batch(smtp, election, monkeypatch, is_far):
    poll, send = election(LARGEST_BATCH + 5), EmailBackend.send_messages

    def send_and_die(*given):
        send(*given)
        if len(smtp.received) == 1 + LARGEST_BATCH:
            raise Killed

    monkeypatch.setattr(EmailBackend, "send_messages", send_and_die)
    if is_far:
        monkeypatch.setattr(outbox, "BATCH_SECONDS", 0)
    with pytest.raises(Killed):
        deliver()
    deliver()
    times = Counter(Counter(to for [to], _ in smtp.received).values())
    assert (times.total(), times[2]) == (poll.voters.count(), 1 if is_far else LARGEST_BATCH)
    assert statuses(poll.mails) == {"sent": times.total()}
    assert all(identify(poll, code_in(mail)) for _, mail in smtp.received)


def test_a_mail_that_kills_every_worker_fails_alone(smtp, election, monkeypatch):
    poll, write = election(4), Letters.write

    def write_or_die(letters, purpose, voter, code):
        if voter.email == address(1):
            raise Killed
        return write(letters, purpose, voter, code)

    monkeypatch.setattr(Letters, "write", write_or_die)
    for _ in range(len(RETRY_DELAYS) + 2):
        with suppress(Killed):
            deliver()
    assert statuses(poll.mails) == {"sent": 3, "failed": 1}


def test_voters_who_are_changed_while_their_batch_is_written_get_no_link(smtp, election, monkeypatch):
    poll, write = election(4), Letters.write

    def write_and_change(letters, purpose, voter, code):
        if voter.email == address(3):
            revoke_voter(poll, None, 2)
            correct_voter(poll, None, 3, {"email": "right@example.org"})
        return write(letters, purpose, voter, code)

    monkeypatch.setattr(Letters, "write", write_and_change)
    deliver()
    assert [to for [to], _ in smtp.received] == [address(0), address(3), "right@example.org"]
    assert [voter.credentials.count() for voter in poll.voters.all()] == [1, 0, 1, 1]


def test_a_batch_leaves_alone_the_link_that_another_worker_is_sending(smtp, organisation, owner, monkeypatch):
    for number in range(2):
        invite(organisation, owner, address(number), "observer")
    theirs, claim, kept = Invitation.objects.get(email=address(0)), BatchLease.claim, []

    def claim_after_another_worker(lease, **unchanged):
        if not kept:
            claim(BatchLease([theirs]))
            new_link(theirs)
            kept.append(Invitation.objects.get(pk=theirs.pk).digest)
        return claim(lease, **unchanged)

    monkeypatch.setattr(BatchLease, "claim", claim_after_another_worker)
    outbox.next_batch.mails = 2
    account_mail.deliver_waiting()
    assert [to for [to], _ in smtp.received] == [address(1)]
    assert [Invitation.objects.get(pk=theirs.pk).digest] == kept


def test_organisations_take_turns_however_many_polls_they_have(smtp, election, monkeypatch):
    polls = [election(3) for _ in range(3)]
    Poll.objects.filter(pk=polls[2].pk).update(organisation=Organisation.objects.create(name="Other club"))
    monkeypatch.setattr(outbox, "TURN", 1)
    monkeypatch.setattr(voter_mail, "SWEEP_SECONDS", 0)
    deliver(rounds=4)
    assert [statuses(poll.mails)["sent"] for poll in polls] == [1, 1, 2]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", []),
        ("14/second,50,000/day", [(14, 1), (50_000, 86_400)]),
        (" 30 a minute; 100 an Hour ", [(30, 60), (100, 3_600)]),
        ("300 per 5 minutes", [(300, 300)]),
        *((wrong, None) for wrong in ("0/day", "10.000/day", "-5/day", "100/month", "14/second 500")),
    ],
)
def test_a_limit_is_written_as_providers_state_it(settings, setting, expected):
    settings.EMAIL_LIMIT = setting
    assert (limits() and [(limit.mails, limit.period.total_seconds()) for limit in limits()]) == expected


def test_a_roll_keeps_every_limit_and_leaves_room_for_a_password_mail(smtp, election, owner, settings):
    poll, settings.EMAIL_LIMIT = election(12), "5/hour, 10/day"

    def sent_after(**time):
        Handover.objects.update(at=F("at") - timedelta(**time))
        deliver()
        return len(smtp.received)

    assert [sent_after(minutes=minutes) for minutes in (0, 55, 5, 60, 60)] == [4, 4, 8, 9, 9]
    assert mail_progress(poll)["waiting"]["code"] == "limit"
    assert not outbox.has_due(poll.mails.all(), for_roll=True)
    PasswordMail.objects.bulk_create([PasswordMail(user=owner), PasswordMail(user=owner)])
    assert (sent_after(minutes=0), len(smtp.to(owner.email))) == (10, 1)
    assert sent_after(days=1) == 14


def test_a_killed_workers_mail_counts_against_the_limit(smtp, election, settings):
    _poll, settings.EMAIL_LIMIT = election(3), "2/day"
    with patch.object(outbox.Batch, "mark_accepted", side_effect=Killed), pytest.raises(Killed):
        deliver()
    deliver()
    assert len(smtp.received) == 1


def test_a_quota_met_on_several_connections_at_once_is_one_short_pause(smtp, election, settings):
    poll, settings.EMAIL_CONNECTIONS, smtp.quota = election(12), 4, 5
    deliver()
    assert (statuses(poll.mails), smtp.offered, mail_server().pauses) == ({"sent": 5, "waiting": 7}, 9, 1)
    smtp.quota = 12
    deliver()
    assert sorted(to for [to], _ in smtp.received) == sorted(map(address, range(12)))


def test_a_server_that_allows_fewer_connections_gets_all_the_mail_on_those(smtp, election, settings, monkeypatch):
    poll, settings.EMAIL_CONNECTIONS, open_one = election(12), 4, EmailBackend.open

    allowed = iter([True, True])

    def open_two(backend):
        if not (backend.connection or next(allowed, False)):
            raise smtplib.SMTPConnectError(421, "Too many connections")
        return open_one(backend)

    monkeypatch.setattr(EmailBackend, "open", open_two)
    deliver()
    assert (statuses(poll.mails), mail_server().pauses) == ({"sent": 12}, 0)
