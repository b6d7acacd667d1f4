"""When the mail server is left alone, and why. Providers lock an account that keeps trying."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from workqueue.leases import Leased
from workqueue.models import MailServer, Obstacle
from workqueue.smtp import Blame, Failure

PAUSES = [timedelta(seconds=seconds) for seconds in (5, 30, 120, 600)]
# So many mails in a row, refused in the same words, are the server's fault and not their addresses'.
RUN = 3
# Those words then blame the server at once, for long enough to meet a daily quota again.
BLAME_LASTS = timedelta(hours=36)
# A worker at work reports more often than this, even while it waits for a server that does not answer.
WORKER_SILENCE = timedelta(seconds=40)

logger = logging.getLogger(__name__)
# Settings are mended by a restart, so a new worker does not sit out an earlier pause.
_started_at = timezone.now()


def mail_server() -> MailServer:
    return MailServer.objects.filter(pk=1).first() or MailServer(pk=1)


def is_paused(server: MailServer) -> bool:
    if server.paused_until is None or server.tried_at is None:
        return False
    return server.tried_at > _started_at and timezone.now() < server.paused_until


def has_worker(server: MailServer) -> bool:
    heard_at = max(filter(None, [server.tried_at, server.paused_until]), default=None)
    return heard_at is not None and timezone.now() < heard_at + WORKER_SILENCE


def why_held(server: MailServer) -> str:
    """Why no mail goes out at present, or nothing."""
    if not (server.obstacle and has_worker(server)):
        return ""
    if server.obstacle == Obstacle.NO_URL:
        return _(
            "The mail worker does not know this site’s address, so its links would not work. "
            "The mail goes out once the operator sets RANKWELL_URL for the worker."
        )
    message = _(
        "The mail server takes no mail at present. The mail waits, is tried again at least every %(minutes)d minutes, "
        "and goes out by itself. The last answer was: %(error)s"
    )
    return message % {"minutes": PAUSES[-1] // timedelta(minutes=1), "error": server.error}


def knows_site_url(server: MailServer) -> bool:
    """Says so if it does not. That pauses nobody, as another worker may know it."""
    if settings.RANKWELL_URL_IS_SET:
        return True
    if server.tried_at is None or server.tried_at < timezone.now() - WORKER_SILENCE / 2:
        logger.error("Mail is waiting, as its links need RANKWELL_URL. Set it for the worker as for the web server.")
        MailServer.objects.update_or_create(pk=1, defaults={"tried_at": timezone.now(), "obstacle": Obstacle.NO_URL})
    return False


def note_connected() -> None:
    """Like `note_accepted`, it writes only what is news, since on SQLite voters wait for every write."""
    now, trying = timezone.now(), {"obstacle": "", "error": "", "paused_until": None}
    if not MailServer.objects.filter(tried_at__gt=now - WORKER_SILENCE / 8, obstacle="", paused_until=None).exists():
        MailServer.objects.update_or_create(pk=1, defaults={"tried_at": now, **trying})


def note_accepted() -> None:
    if (refusing := MailServer.objects.exclude(pauses=0, run_wording="")).exists():
        refusing.update(pauses=0, run_wording="", run=[])


@transaction.atomic
def pause(failure: Failure, *, holds_new_mail: bool = True) -> None:
    server = locked_mail_server()
    logger.warning("Mail is waiting, as the mail server does not take it: %s", failure.wording)
    server.tried_at, server.obstacle, server.error = timezone.now(), Obstacle.SERVER, failure.wording
    server.paused_until = server.tried_at + PAUSES[min(server.pauses, len(PAUSES) - 1)]
    server.pauses += 1
    server.holds_new_mail = holds_new_mail
    server.save()


@transaction.atomic
def excused_by(failure: Failure, mail: Leased) -> list[list[str | int]]:
    """The mails whose refusal this failure shows to be the server's fault, each as [model, primary key]."""
    name = [mail._meta.label, mail.pk]
    if failure.blame is Blame.SERVER:
        return [name]
    if failure.blame is Blame.ADDRESS:
        return []
    server, now = locked_mail_server(), timezone.now()
    # A mail that was put off on its own account says nothing new about the server when it comes round again.
    if not mail.attempts:
        earlier = server.run if failure.wording == server.run_wording else []
        server.run_wording, server.run = failure.wording, [*(each for each in earlier if each != name), name][-RUN:]
        if len(server.run) == RUN:
            server.blamed_wording, server.blamed_at = failure.wording, now
        server.save()
    if server.blamed_at is None or now > server.blamed_at + BLAME_LASTS or failure.wording != server.blamed_wording:
        return []
    return [name, *server.run] if failure.wording == server.run_wording else [name]


def locked_mail_server() -> MailServer:
    return MailServer.objects.select_for_update().get_or_create(pk=1)[0]
