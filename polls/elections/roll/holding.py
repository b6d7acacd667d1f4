"""Changes to a roll that take too long for a transaction: they read all of it, or write much of it.

One at a time holds the roll, while voting goes on. Its rows are hidden while they are written or deleted, so they
come or go at one moment. Whoever holds the roll next, or else a worker, deletes those that a dead process left.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.core.exceptions import ObjectDoesNotExist
from django.db import connection, transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from accounts.refusals import Conflict
from polls.elections.roll.rules import lock_roll
from polls.models import Poll
from polls.models.roll import Credential, RollHold, Voter
from tallying.box import lock_box
from workqueue.chores import atomic_then_chores
from workqueue.leases import OUTAGES, Lease, unleased
from workqueue.pieces import deleting, write_in_pieces

PATIENCE_SECONDS = 30
RETRY_SECONDS = 0.2


class Hold:
    """New rows take the numbers in the range of `row`. Voters who join meanwhile are numbered after it."""

    def __init__(self, poll: Poll, row: RollHold) -> None:
        self.poll, self.row, self.lease = poll, row, Lease(row)
        self._terms = _terms_of(poll)

    def make_room(self, room: int) -> None:
        with transaction.atomic():
            self._lock()
            last = last_number(self.poll, reserved=False)
            self._hide(first=last + 1, last=last + room, leaving=False)

    def hide_all(self) -> None:
        """Takes everyone off the roll. Their rows are deleted as the hold ends."""
        self._lock()
        self._hide(first=1, last=last_number(self.poll), leaving=True)

    def hidden(self) -> QuerySet[Voter]:
        return Voter.stored.filter(poll=self.row.pk, number__range=(self.row.first, self.row.last))

    def joined_since(self) -> QuerySet[Voter]:
        return self.poll.voters.filter(number__gt=self.row.last)

    def write(self, writes: Iterable[object]) -> None:
        write_in_pieces(writes, self._lock)

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The transaction that makes the change. The hidden rows are on the roll from its start."""
        with atomic_then_chores():
            self._lock()
            RollHold.objects.filter(pk=self.row.pk).delete()
            yield

    def _hide(self, **numbers: int) -> None:
        self.lease.update(**numbers)
        self.row.refresh_from_db()

    def _lock(self) -> None:
        try:
            lock_roll(self.poll)
        except ObjectDoesNotExist:
            raise _overtaken() from None
        if not self.lease.renew() or _terms_of(self.poll) != self._terms:
            raise _overtaken()


@contextmanager
def holding_roll(poll: Poll, room: int = 0) -> Iterator[Hold]:
    """Waits for its turn, and keeps `room` numbers free. Refuses once voting is over."""
    hold = _await_turn(poll)
    with hold.lease.kept_alive():
        try:
            if hold.row.first <= hold.row.last:
                _delete_hidden(hold)
            hold.make_room(room)
            yield hold
        finally:
            with suppress(*OUTAGES):  # then a worker does it
                _release(hold)


def last_number(poll: Poll, *, reserved: bool = True) -> int:
    last = Voter.stored.filter(poll=poll).aggregate(last=Max("number", default=0))["last"]
    return max([last, *RollHold.objects.filter(poll=poll).values_list("last", flat=True)]) if reserved else last


def hidden_voters(poll: Poll, **of_hold: bool) -> QuerySet[Voter]:
    row = RollHold.objects.filter(poll=poll, **of_hold).first()
    return Hold(poll, row).hidden() if row else Voter.stored.none()


def end_leaving_codes(poll: Poll) -> None:
    """For a poll that opens just as its roll is being emptied."""
    Credential.objects.filter(voter__in=hidden_voters(poll, leaving=True)).delete()


def abandoned_holds() -> QuerySet[RollHold]:
    return RollHold.objects.filter(unleased())


def release_abandoned_rolls() -> None:
    for row in list(abandoned_holds().select_related("poll__box")):
        hold = Hold(row.poll, row)
        if hold.lease.claim(first=row.first, last=row.last):
            with hold.lease.kept_alive():
                _release(hold)


def _await_turn(poll: Poll) -> Hold:
    # Inside a transaction, it would keep out the very change that it waits for.
    deadline = time.monotonic() + (0 if connection.in_atomic_block else PATIENCE_SECONDS)
    while True:
        with transaction.atomic():
            lock_roll(poll)
            row, _is_new = RollHold.objects.get_or_create(poll=poll)
            hold = Hold(poll, row)
            if hold.lease.claim(first=row.first, last=row.last):
                return hold
        if time.monotonic() >= deadline:
            raise Conflict("roll_busy", _("Another change to this roll is under way. Try again in a moment."))
        time.sleep(RETRY_SECONDS)


def _release(hold: Hold) -> None:
    held = RollHold.objects.filter(pk=hold.row.pk, lease=hold.lease.token)
    if held.exists():
        hold.row.refresh_from_db()  # a transaction that hid voters may have been rolled back
        _delete_hidden(hold)
        held.delete()


def _delete_hidden(hold: Hold) -> None:
    """Only while the hold lasts, as afterwards these may be other voters' numbers."""

    def lock() -> None:
        lock_box(hold.poll.box)  # opening the poll deletes the same codes, in another order
        if not hold.lease.renew():
            raise _overtaken()

    write_in_pieces(deleting(hold.hidden()), lock)


def _terms_of(poll: Poll) -> tuple[str, str, bool]:
    """What a voter's row is made for."""
    return poll.access, poll.second_fact, poll.box.secret


def _overtaken() -> Conflict:
    return Conflict("roll_busy", _("The poll changed meanwhile, so its roll was left as it was. Try again."))
