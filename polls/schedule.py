"""Opens and closes polls on time. The box itself refuses a late ballot, so a late sweep lets none in."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.audit import log_action
from polls.lifecycle import close_poll, open_poll
from polls.models import Poll
from polls.refusals import Refusal
from tallying.box import lock_box
from tallying.models import State


def keep_schedule() -> None:
    for poll in list(_due().select_related("box")):
        with transaction.atomic():
            lock_box(poll.box)
            # An organiser may have moved the time while this waited for the lock.
            if due := _due().select_related("box").filter(pk=poll.pk).first():
                _act(due)


def _due() -> QuerySet[Poll]:
    now = timezone.now()
    to_open = Q(box__state=State.DRAFT, opens_at__lte=now, archived=False)
    return Poll.objects.filter(to_open | Q(box__state=State.OPEN, box__closes_at__lte=now))


def _act(poll: Poll) -> None:
    if poll.state == State.OPEN:
        close_poll(poll, None)
        return
    try:
        open_poll(poll, None)
    except Refusal as refusal:
        # Otherwise it would spring open in the middle of the edit that mends it.
        Poll.objects.filter(pk=poll.pk).update(opens_at=None)
        message = _("Could not open “%(title)s” on time: %(why)s") % {"title": poll.title, "why": refusal.detail}
        log_action(poll.organisation_id, None, "not_opened", message, poll.pk)
