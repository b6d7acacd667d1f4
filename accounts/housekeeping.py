"""Deletes what has run out, as it names people and the addresses from which they came."""

from datetime import timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Invitation, PasswordMail, SignInCounter
from workqueue.pieces import deleting, write_in_pieces

# Long enough for an owner or the operator to see what became of a mail.
KEPT = timedelta(days=30)


def forget_expired() -> None:
    for rows in _expired():
        write_in_pieces(deleting(rows))


def has_expired() -> bool:
    return any(rows.exists() for rows in _expired())


def _expired() -> list[QuerySet[Any]]:
    now = timezone.now()
    return [
        SignInCounter.objects.filter(expires__lt=now),
        Session.objects.filter(expire_date__lt=now),
        Invitation.objects.filter(expires_at__lt=now - KEPT),
        PasswordMail.objects.filter(created_at__lt=now - KEPT),
    ]
