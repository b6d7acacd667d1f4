"""Hands waiting mail to the mail server. A mail is marked as sent only after the server has accepted it."""

import logging
import re
import smtplib
import time
from contextlib import closing, suppress
from datetime import timedelta

from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.mail import has_mail_server
from polls.mail.letters import Letters
from polls.models import Poll, Visibility
from polls.models.roll import Mail, MailAttempt, Purpose, Status, Voter
from polls.roll.codes import issue_codes
from tallying.leases import Lease, unleased

# Polls take turns of this many mails, each turn on one connection, so that a large roll does not hold up a small one.
TURN = 50
SWEEP_SECONDS = 5
SERVER_PAUSE = timedelta(seconds=5)
RETRY_DELAYS = [timedelta(seconds=seconds) for seconds in (2, 15, 120, 600, 1_800, 7_200)]

logger = logging.getLogger(__name__)


class ServerError(Exception):
    """The mail server takes no mail at present, whatever the address."""


def deliver_waiting() -> None:
    if (
        not has_mail_server()
        or MailAttempt.objects.filter(at__gt=timezone.now() - SERVER_PAUSE).exclude(error="").exists()
    ):
        return
    deadline = time.monotonic() + SWEEP_SECONDS
    try:
        while time.monotonic() < deadline and (due := set(_due().values_list("poll", flat=True).distinct())):
            for poll_id in due:
                _take_turn(poll_id)
    except ServerError as error:
        # The server may name the voter, and this reaches the log and every organisation whose mail waits.
        reason = re.sub(r"\S+@\S+", "…", str(error))
        logger.warning("Mail is waiting, as the mail server does not take it: %s", reason)
        _note_attempt(reason)


def _due() -> QuerySet[Mail]:
    return Mail.objects.filter(unleased(), status=Status.WAITING)


def _take_turn(poll_id: str) -> None:
    mails = list(_due().filter(poll_id=poll_id).order_by("pk")[:TURN])
    poll = Poll.objects.select_related("box", "organisation").filter(pk=poll_id).first()
    if poll is None:
        return
    letters, server = Letters(poll), get_connection()
    with suppress(smtplib.SMTPException), closing(server):
        try:
            server.open()
        except (OSError, ValueError) as error:
            raise ServerError(_reason(error)) from None
        _note_attempt("")
        for mail in mails:
            _deliver(mail, letters, server)


def _deliver(mail: Mail, letters: Letters, server: BaseEmailBackend) -> None:
    lease = Lease(mail)
    with transaction.atomic():
        # Under the voter's lock, so that revoking them cannot miss the link that is made here.
        voter = Voter.objects.select_for_update(no_key=True).filter(pk=mail.voter_id).first()
        if voter is None or not lease.claim(status=Status.WAITING, attempts=mail.attempts):
            return
        if not _is_needed(mail, voter, letters):
            lease.finish(status=Status.CANCELLED)
            return
        if mail.attempts > len(RETRY_DELAYS):
            lease.finish(status=Status.FAILED, error=mail.error or "The worker stopped each time that it tried.")
            return
        code = None if mail.purpose == Purpose.RESULT else issue_codes([voter])[0]
    with lease.kept_alive():
        _send(letters.write(mail.purpose, voter, code), server, mail, lease, code)


def _is_needed(mail: Mail, voter: Voter, letters: Letters) -> bool:
    if voter.revoked:
        return False
    if mail.purpose == Purpose.RESULT:
        return letters.record is not None and letters.poll.results != Visibility.ORGANISERS
    return letters.poll.box.takes_ballots and not (voter.voted and mail.purpose == Purpose.REMINDER)


def _send(message: EmailMessage, server: BaseEmailBackend, mail: Mail, lease: Lease, code: str | None) -> None:
    try:
        server.send_messages([message])
    except (OSError, ValueError) as error:
        # A spam filter may quote the link that it objects to, and organisers read this.
        reason = _reason(error) if code is None else _without(code, _reason(error))
        _handle_failure(error, reason, mail, lease)
    else:
        lease.finish(status=Status.SENT, sent_at=timezone.now(), error="")


def _handle_failure(error: Exception, reason: str, mail: Mail, lease: Lease) -> None:
    status, _text = _reply(error)
    if isinstance(error, smtplib.SMTPSenderRefused):
        lease.update(attempts=mail.attempts, lease="", leased_until=None)
        raise ServerError(reason)
    if isinstance(error, ValueError) or status >= 500 or mail.attempts >= len(RETRY_DELAYS):
        lease.finish(status=Status.FAILED, error=reason)
    else:
        lease.update(error=reason)
        lease.retry_later(RETRY_DELAYS[mail.attempts])
    if status in (0, 421) and not isinstance(error, ValueError):
        raise ServerError(reason)


def _reply(error: Exception) -> tuple[int, str]:
    """The server's status and words; 0 if it gave none."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if not isinstance(error, smtplib.SMTPResponseException):
        return 0, str(error) or type(error).__name__
    text = error.smtp_error
    return error.smtp_code, text if isinstance(text, str) else text.decode(errors="replace")


def _reason(error: Exception) -> str:
    status, text = _reply(error)
    return " ".join(f"{status or ''} {text}".replace("\0", "").split())[:1_000]


def _without(code: str, reason: str) -> str:
    return re.sub(code, "…", reason, flags=re.IGNORECASE)


def _note_attempt(error: str) -> None:
    MailAttempt.objects.update_or_create(pk=1, defaults={"at": timezone.now(), "error": error})
