"""Opens and closes polls on time. The box itself refuses a late ballot, so a late sweep lets none in."""

import logging

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Role
from accounts.refusals import Conflict, Refusal
from polls.core.kinds import kind_of
from polls.core.lifecycle import close_poll, open_poll
from polls.core.log import log
from polls.models import Poll
from polls.models.schedule import MissedOpening
from sealing import WrongKeyError
from tallying.box import lock_box
from tallying.engine.names import tidy
from tallying.models import State
from workqueue.chores import atomic_then_chores
from workqueue.outbox import take_turn
from workqueue.smtp import letter

logger = logging.getLogger(__name__)


def keep_schedule() -> None:
    for poll in list(due_polls().select_related("box")):
        try:
            with atomic_then_chores():
                lock_box(poll.box)
                # An organiser may have moved the time while this waited for the lock.
                if due := due_polls().select_related("box").filter(pk=poll.pk).first():
                    _act(due)
        except WrongKeyError as error:
            logger.error("Poll %s could not be opened or closed: %s", poll.pk, error)


def missed_openings() -> QuerySet[MissedOpening]:
    """Those that nobody has yet dealt with, by opening the poll or setting a new time."""
    return MissedOpening.objects.filter(poll__box__state=State.DRAFT, poll__opens_at=None)


def why_not_opened(poll: Poll) -> str:
    if poll.state != State.DRAFT:
        return ""
    return missed_openings().filter(poll=poll).values_list("cause", flat=True).first() or ""


def mail_to_organisers() -> QuerySet[MissedOpening]:
    return missed_openings().filter(user__is_active=True)


def tell_organisers() -> None:
    """Nobody may be looking when an opening fails."""
    take_turn(mail_to_organisers().select_related("poll", "user"), _letter_about)


def _letter_about(missed: MissedOpening) -> EmailMessage:
    poll, url = missed.poll, settings.RANKWELL_URL + reverse("manage", args=[missed.poll_id])
    body = render_to_string("polls/not_opened.txt", {"poll": poll, "reason": missed.cause, "url": url})
    return letter(missed.user.email, tidy(_("Did not open: %s") % poll.title), body)


def due_polls() -> QuerySet[Poll]:
    now = timezone.now()
    to_open = Q(box__state=State.DRAFT, opens_at__lte=now, archived=False)
    return Poll.objects.filter(to_open | Q(box__state=State.OPEN, box__closes_at__lte=now))


def _act(poll: Poll) -> None:
    if poll.state == State.OPEN:
        if not kind_of(poll).awaits_ballots(poll):
            close_poll(poll, None)
        return
    try:
        # By hand it may open empty, for an organiser who is there to add voters as they come.
        if poll.needs_voters and not poll.voters.filter(revoked=False).exists():
            raise Conflict("empty_roll", _("Nobody was on the roll, so nobody could have voted."))
        open_poll(poll, None)
    except Refusal as refusal:
        _cancel_opening(poll, refusal.detail)


def _cancel_opening(poll: Poll, reason: str) -> None:
    # Otherwise it would spring open in the middle of the edit that mends it.
    Poll.objects.filter(pk=poll.pk).update(opens_at=None)
    poll.missed_openings.all().delete()
    organisers = poll.organisation.memberships.filter(role__in=Role.ORGANISER.or_higher)
    MissedOpening.objects.bulk_create(
        MissedOpening(poll=poll, user_id=each.user_id, cause=reason) for each in organisers
    )
    log(poll, None, "not_opened", cause=reason)
