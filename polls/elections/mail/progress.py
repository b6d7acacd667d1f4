"""How far a poll's mail has got, and why any of it waits."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from polls.models import Poll
from polls.models.roll import Purpose, Status
from tallying.engine.document import Json
from workqueue.allowance import room
from workqueue.backoff import has_worker, mail_server, why_held
from workqueue.smtp import has_mail_server

NOTICEABLE = timedelta(seconds=1)  # as a wait for the provider's limit


def mail_progress(poll: Poll) -> Json:
    counts = {purpose: dict.fromkeys(Status.values, 0) for purpose in Purpose.values}
    for purpose, status, mails in poll.mails.values_list("purpose", "status").annotate(Count("pk")):
        counts[purpose][status] = mails
    waiting = any(each[Status.WAITING] for each in counts.values())
    waiting = waiting or poll.applications.filter(status=Status.WAITING).exists()
    return {"mail_server": has_mail_server(), "waiting": _why_waiting(poll) if waiting else None} | counts


def _why_waiting(poll: Poll) -> Json:
    if not has_mail_server():
        return _reason("no_mail_server", _("No mail server is set. The mail goes out once the operator sets one."))
    server = mail_server()
    if held := why_held(server):
        return _reason(server.obstacle, held)
    if room(for_roll=True).wait > NOTICEABLE:
        message = _("The mail provider takes only so much mail (%s). The rest goes out by itself as that allows.")
        return _reason("limit", message % settings.EMAIL_LIMIT)
    is_due = Q(status=Status.WAITING) & ~Q(lease="", leased_until__gt=timezone.now())
    if not (poll.mails.filter(is_due).exists() or poll.applications.filter(is_due).exists()):
        return _reason("retrying", _("The mail server has put off some addresses. They are tried again later."))
    if has_worker(server):
        return _reason("sending", _("The mail is going out."))
    message = _(
        "No mail worker has picked this up yet. It goes out as soon as one runs; if this lasts, tell the operator."
    )
    return _reason("no_worker", message)


def _reason(code: str, detail: str) -> Json:
    return {"code": code, "detail": detail}
