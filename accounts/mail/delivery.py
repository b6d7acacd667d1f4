"""Hands waiting mail to the mail server. A mail is marked as sent only after the server has accepted it."""

import logging
import smtplib
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.utils import timezone

from accounts.invitations import open_invitations
from accounts.mail import has_mail_server
from accounts.mail.letters import invitation_letter, password_letter
from accounts.models import MailStatus, PasswordMail

# Few, as voters' mail shares the worker.
TURN = 5
# Longer than a slow server can take over one mail. After it, the mail of a worker that died is due again.
CLAIM = timedelta(minutes=3)
RETRY_DELAYS = [timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1_800, 7_200)]

logger = logging.getLogger(__name__)


def deliver_waiting() -> None:
    if has_mail_server():
        _take_turn(PasswordMail.objects.filter(user__is_active=True), password_letter)
        _take_turn(open_invitations(), invitation_letter)


def _take_turn(mails: QuerySet[Any], write: Callable[[Any], EmailMessage]) -> None:
    for mail in mails.filter(status=MailStatus.WAITING, due_at__lte=timezone.now()).order_by("due_at")[:TURN]:
        row = mails.model.objects.filter(pk=mail.pk, status=MailStatus.WAITING)
        if not row.filter(attempts=mail.attempts).update(attempts=mail.attempts + 1, due_at=timezone.now() + CLAIM):
            continue
        try:
            write(mail).send()
        except (OSError, ValueError) as error:
            row.update(**_after_failure(error, mail.attempts))
            return
        row.update(status=MailStatus.SENT, error="")


def _after_failure(error: Exception, earlier_attempts: int) -> dict[str, Any]:
    status, reason = _reply(error)
    logger.warning("A mail about an account was not taken: %s", reason)
    # A wrong sender or password is the operator's to mend, and says nothing about this mail.
    refused = status >= 500 and isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError)
    if refused or isinstance(error, ValueError) or earlier_attempts >= len(RETRY_DELAYS):
        return {"status": MailStatus.FAILED, "error": reason}
    return {"due_at": timezone.now() + RETRY_DELAYS[earlier_attempts], "error": reason}


def _reply(error: Exception) -> tuple[int, str]:
    """The server's status, or 0 if it gave none, and what can be shown of its words."""
    if isinstance(error, smtplib.SMTPDataError):
        # Having read the mail, a spam filter may quote its link.
        return error.smtp_code, f"{error.smtp_code} The server did not accept the message."
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if not isinstance(error, smtplib.SMTPResponseException):
        return 0, str(error) or type(error).__name__
    words = error.smtp_error if isinstance(error.smtp_error, str) else error.smtp_error.decode(errors="replace")
    return error.smtp_code, f"{error.smtp_code} {words}".replace("\0", "")[:500]
