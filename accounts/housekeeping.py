"""Deletes what has run out, as it names people and the addresses from which they came."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from accounts.models import Invitation, PasswordMail, SignInCounter

# Long enough for an owner or the operator to see what became of a mail.
KEPT = timedelta(days=30)


def forget_expired() -> None:
    now = timezone.now()
    SignInCounter.objects.filter(expires__lt=now).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    Invitation.objects.filter(expires_at__lt=now - KEPT).delete()
    PasswordMail.objects.filter(created_at__lt=now - KEPT).delete()
