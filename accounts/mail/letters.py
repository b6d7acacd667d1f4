"""The text of each mail. Its link is made here, as it is sent, so that no row ever holds one."""

from email.utils import make_msgid
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from accounts.invitations import new_link
from accounts.models import Invitation, PasswordMail
from accounts.organisations import one_line
from accounts.recovery import password_link


def invitation_letter(invitation: Invitation) -> EmailMessage:
    subject = _("Join %s on Rankwell") % invitation.organisation.name
    return _letter(invitation.email, subject, "invitation", invitation=invitation, link=new_link(invitation))


def password_letter(mail: PasswordMail) -> EmailMessage:
    return _letter(mail.user.email, _("Choose a password for Rankwell"), "password", link=password_link(mail.user))


def _letter(address: str, subject: str, name: str, **context: Any) -> EmailMessage:
    # Django's own Message-ID would give away this machine's name.
    identity = make_msgid(domain=urlsplit(settings.RANKWELL_URL).hostname)
    headers = {"Auto-Submitted": "auto-generated", "Message-ID": identity}
    body = render_to_string(f"accounts/mail/{name}.txt", context)
    return EmailMessage(one_line(subject), body, to=[address], headers=headers)
