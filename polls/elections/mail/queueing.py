"""Decides who is to get which mail. Asking twice never queues a mail twice."""

from datetime import datetime, timedelta
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet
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
from workqueue.pieces import in_batches, insert_rows, read_in_pieces, write_in_pieces
from workqueue.smtp import has_mail_server

BETWEEN_REMINDERS = timedelta(hours=1)
RESET = ("status", "error", "reason", "sent_at", "attempts", "lease", "leased_until")  # when a mail is queued again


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
    queued = len(_numbers_of(_due(poll, purpose, failures=True)))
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
    """It stops when the poll closes or reopens. `news_from` is the time before which a sent mail does not count."""
    if not (poll := Poll.objects.select_related("box").filter(pk=poll_id).first()):
        return
    due = _due(poll, purpose, failures=failures, news_from=datetime.fromisoformat(news_from) if news_from else None)

    def is_timely() -> bool:
        return poll.state == State.CLOSED if purpose == Purpose.RESULT else poll.box.takes_ballots

    def queue(numbers: list[int]) -> None:
        _queue(poll, purpose, list(due.filter(number__in=numbers).values_list("pk", flat=True)))

    write_in_pieces(map(queue, in_batches(_numbers_of(due))), partial(lock_box, poll.box), is_timely)


def _require_public_record(poll: Poll) -> None:
    if poll.state != State.CLOSED or not poll.records.filter(revision=poll.box.revision).exists():
        raise Conflict("no_record", _("The result can be mailed once the poll has closed and its record is made."))
    if poll.results == Visibility.ORGANISERS:
        raise Conflict("results_hidden", _("The results are for organisers only. Let everyone see them first."))


def _due(poll: Poll, purpose: str, *, failures: bool, news_from: datetime | None = None) -> QuerySet[Voter]:
    """The voters who should have this mail and have not."""
    voters, theirs = poll.voters.filter(revoked=False).exclude(email=""), Mail.objects.filter(voter=OuterRef("pk"))
    statuses = [Status.SENT, Status.WAITING] if failures else [Status.SENT, Status.WAITING, Status.FAILED]
    had = Q(purpose=purpose, status__in=statuses)
    if purpose == Purpose.RESULT:
        return voters.exclude(Exists(theirs.filter(Q(purpose=purpose, sent_at__gt=news_from) if news_from else had)))
    if purpose == Purpose.REMINDER:
        had = Q(purpose=purpose, sent_at__gt=timezone.now() - BETWEEN_REMINDERS) | Q(status=Status.WAITING)
    else:
        # Those who joined by themselves need no invitation, unless a correction has ended their links.
        has_link = Exists(Credential.objects.filter(voter=OuterRef("pk")))
        voters = voters.filter(Q(joined=False) | ~has_link | Exists(theirs.filter(purpose=purpose)))
    return voters.filter(voted=False).exclude(Exists(theirs.filter(had)))


def _numbers_of(voters: QuerySet[Voter]) -> list[int]:
    return [number for (number,) in read_in_pieces(voters, "number", "number")]


def _queue(poll: Poll, purpose: str, voter_ids: list[int]) -> None:
    fresh = Mail()
    Mail.objects.filter(voter__in=voter_ids, purpose=purpose).update(**{name: getattr(fresh, name) for name in RESET})
    insert_rows(Mail, [{"poll_id": poll.pk, "voter_id": pk, "purpose": purpose} for pk in voter_ids], skip_taken=True)
