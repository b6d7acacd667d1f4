"""Invitations and password links by mail. A link is made as it is sent, so that no row ever holds one."""

from typing import Any

from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from accounts.invitations import new_link, open_invitations
from accounts.models import Invitation, PasswordMail
from accounts.organisations import one_line
from accounts.recovery import password_link
from workqueue.outbox import has_due, take_turn
from workqueue.smtp import letter


def deliver_waiting() -> None:
    take_turn(_password_mails(), password_letter)
    take_turn(open_invitations(), invitation_letter)


def has_due_mail() -> bool:
    return has_due(_password_mails()) or has_due(open_invitations())


def invitation_letter(invitation: Invitation) -> EmailMessage:
    subject = _("Join %s on Rankwell") % invitation.organisation.name
    return _letter(invitation.email, subject, "invitation", invitation=invitation, link=new_link(invitation))


def password_letter(mail: PasswordMail) -> EmailMessage:
    return _letter(mail.user.email, _("Choose a password for Rankwell"), "password", link=password_link(mail.user))


def _password_mails() -> QuerySet[PasswordMail]:
    return PasswordMail.objects.filter(user__is_active=True)


def _letter(address: str, subject: str, name: str, **context: Any) -> EmailMessage:
    return letter(address, one_line(subject), render_to_string(f"accounts/mail/{name}.txt", context))
