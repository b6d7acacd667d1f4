"""Decides who is to get which mail. Asking twice never queues a mail twice."""

from datetime import timedelta
from functools import partial
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict
from polls.core.log import log
from polls.core.voting import require_open
from polls.elections.roll.rules import require_roll
from polls.models import Poll, Visibility
from polls.models.roll import Credential, Mail, Purpose, Status, Voter
from tallying.box import lock_box
from tallying.models import State
from workqueue.chores import atomic_then_chores, chore, later
from workqueue.inserting import insert_rows, note_growth
from workqueue.pieces import in_batches, windows, write_in_pieces
from workqueue.smtp import has_mail_server

BETWEEN_REMINDERS = timedelta(hours=1)
RESET = ("status", "error", "reason", "sent_at", "attempts", "lease", "leased_until")  # when a mail is queued again


class Recipients(NamedTuple):
    """Finds the voters who should have a mail and have not.

    It joins no tables: while one grows, PostgreSQL misjudges its size, and may then take minutes over a join.
    """

    purpose: str
    failures: bool = False  # whether those whose mail failed are due again
    news_from: str = ""  # a time; only a mail that was sent since then has the result

    def due_on(self, poll: Poll) -> list[int]:
        return [pk for some in windows(poll.voters.all(), "number") for pk in self.due_among(some)]

    def due_among(self, voters: QuerySet[Voter]) -> list[int]:
        addressed = voters.filter(revoked=False).exclude(email="")
        wanting = addressed if self.purpose == Purpose.RESULT else addressed.filter(voted=False)
        has_joined = dict(wanting.values_list("pk", "joined"))
        mails = Mail.objects.filter(voter__in=list(has_joined)).values_list("voter", flat=True)
        served = set(mails.filter(self._had()))
        if self.purpose == Purpose.INVITATION and (joined := [pk for pk in has_joined if has_joined[pk]]):
            # Those who joined by themselves need no invitation, unless a correction has ended their links.
            with_link = set(Credential.objects.filter(voter__in=joined).values_list("voter", flat=True))
            served |= with_link - set(mails.filter(purpose=self.purpose))
        return [pk for pk in has_joined if pk not in served]

    def _had(self) -> Q:
        if self.purpose == Purpose.REMINDER:
            return Q(purpose=self.purpose, sent_at__gt=timezone.now() - BETWEEN_REMINDERS) | Q(status=Status.WAITING)
        if self.news_from:
            return Q(purpose=self.purpose, sent_at__gt=self.news_from)
        retried = [Status.CANCELLED, Status.FAILED] if self.failures else [Status.CANCELLED]
        return Q(purpose=self.purpose) & ~Q(status__in=retried)


def require_mail_server() -> None:
    if not has_mail_server():
        message = _(
            "No mail server is set, so nothing can be mailed. Download the personal links and send them yourself."
        )
        raise Conflict("no_mail_server", message)


def invite_new_voters(poll: Poll) -> None:
    """Runs when a poll opens and when its roll grows. The caller holds the box's lock."""
    if has_mail_server() and poll.has_roll and poll.box.takes_ballots:
        later(queue_mail, poll_id=poll.pk, purpose=Purpose.INVITATION)


def invite_again(poll: Poll, voter: Voter) -> None:
    require_open(poll)
    _queue(poll, Purpose.INVITATION, [voter.pk])


def announce_result(poll: Poll) -> None:
    """Runs when a record is stored."""
    if has_mail_server() and poll.has_roll and poll.results != Visibility.ORGANISERS:
        later(queue_mail, poll_id=poll.pk, purpose=Purpose.RESULT, news_from=timezone.now().isoformat())


def send_mail(poll: Poll, actor: User | None, purpose: str) -> int:
    """Queues a mail for everyone who should have it and has not, failures included. Returns how many."""
    queued = len(Recipients(purpose, failures=True).due_on(poll))
    with atomic_then_chores():
        lock_box(poll.box)
        require_roll(poll)
        require_mail_server()
        if purpose == Purpose.RESULT:
            _require_public_record(poll)
        else:
            require_open(poll)
        if queued:
            later(queue_mail, poll_id=poll.pk, purpose=purpose, failures=True)
            log(poll, actor, "mail_queued", case=purpose, count=queued)
    return queued


@chore
def queue_mail(poll_id: str, purpose: str, failures: bool = False, news_from: str = "") -> None:
    """It stops when the poll closes or reopens."""
    if not (poll := Poll.objects.select_related("box").filter(pk=poll_id).first()):
        return
    recipients = Recipients(purpose, failures, news_from)

    def is_timely() -> bool:
        return poll.state == State.CLOSED if purpose == Purpose.RESULT else poll.box.takes_ballots

    def queue(voter_ids: list[int]) -> None:
        _queue(poll, purpose, recipients.due_among(Voter.stored.filter(pk__in=voter_ids)))

    due = recipients.due_on(poll)
    write_in_pieces(map(queue, in_batches(due)), partial(lock_box, poll.box), is_timely)
    note_growth(Mail, len(due))


def _require_public_record(poll: Poll) -> None:
    if poll.state != State.CLOSED or not poll.records.filter(revision=poll.box.revision).exists():
        raise Conflict("no_record", _("The result can be mailed once the poll has closed and its record is made."))
    if poll.results == Visibility.ORGANISERS:
        raise Conflict("results_hidden", _("The results are for organisers only. Let everyone see them first."))


def _queue(poll: Poll, purpose: str, voter_ids: list[int]) -> None:
    fresh = Mail()
    Mail.objects.filter(voter__in=voter_ids, purpose=purpose).update(**{name: getattr(fresh, name) for name in RESET})
    insert_rows(Mail, [{"poll_id": poll.pk, "voter_id": pk, "purpose": purpose} for pk in voter_ids], skip_taken=True)
