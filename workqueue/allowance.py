"""Keeps all workers together within EMAIL_LIMIT, in every span of time, across restarts. Refused mails count too."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Min, Sum
from django.utils import timezone

from workqueue.backoff import locked_mail_server
from workqueue.mail_limits import UNITS, limits
from workqueue.models import Handover

# A batch counts as handed over this much later until its worker says when it ended, which a killed one never does.
LONGEST_BATCH = timedelta(seconds=20)


@dataclass(frozen=True)
class Room:
    mails: float  # that may be handed over now
    wait: timedelta  # the least time until there is room, if there is none


def room(*, for_roll: bool) -> Room:
    now, mails, wait = timezone.now(), math.inf, timedelta()
    for limit in limits() or []:
        used = Handover.objects.filter(at__gt=now - limit.period).aggregate(mails=Sum("mails"), first=Min("at"))
        left = max(0, (limit.for_rolls if for_roll else limit.mails) - (used["mails"] or 0))
        mails = min(mails, left)
        if not left:
            wait = max(wait, min(used["first"], now) + limit.period - now)
    return Room(mails, wait)


def reserve(wanted: int, *, for_roll: bool) -> Handover:
    """Room for as many of the mails as there is. Call it in a transaction, and `settle` it afterwards."""
    if not (in_force := limits()):
        return Handover(mails=wanted)
    locked_mail_server()
    now = timezone.now()
    # A day is kept in any case, for an operator who adds a daily limit and restarts.
    Handover.objects.filter(at__lt=now - max(UNITS["day"], *(limit.period for limit in in_force))).delete()
    handover = Handover(at=now + LONGEST_BATCH, mails=int(min(wanted, room(for_roll=for_roll).mails)))
    if handover.mails:
        handover.save()
    return handover


def settle(handover: Handover, offered: int) -> None:
    if handover.pk:
        Handover.objects.filter(pk=handover.pk).update(at=timezone.now(), mails=offered)
