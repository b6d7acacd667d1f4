"""Work that must follow a change, but is too long for its transaction.

The transaction stores it as a row. Its process does it right after the commit, and if that one dies, a worker does.
So a chore must be safe to start again at any point.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from wording import Message
from workqueue.attempts import Attempt
from workqueue.leases import OUTAGES, TERM, Lease, unleased
from workqueue.models import Chore
from workqueue.turns import take_turns

REST_AFTER_FAILURES = timedelta(minutes=10)

Work = TypeVar("Work", bound=Callable[..., bool | None])
chores: dict[str, Callable[..., bool | None]] = {}
_following: ContextVar[list[Chore]] = ContextVar("following")


def chore(work: Work) -> Work:
    """Rows name it, so it keeps its name. It may return True to leave the rest of its work to a worker."""
    chores[work.__name__] = work
    return work


def later(work: Callable[..., bool | None], **arguments: Any) -> None:
    """The arguments are JSON. Outside `atomic_then_chores`, the work is done at once."""
    assert chores[work.__name__] is work
    with atomic_then_chores():
        head_start = timezone.now() + TERM  # on the workers
        _following.get().append(Chore.objects.create(name=work.__name__, arguments=arguments, leased_until=head_start))


@contextmanager
def atomic_then_chores() -> Iterator[None]:
    """A transaction. The outermost then does the chores that were asked for inside it and not rolled back."""
    if _following.get(None) is not None:
        with transaction.atomic():
            yield
        return
    following: list[Chore] = []
    token = _following.set(following)
    try:
        with transaction.atomic():
            yield
    finally:
        _following.reset(token)
    # The change is stored, and an error would say that it was not.
    with suppress(*OUTAGES):
        take_turns(map(DoingAtOnce, following))


@contextmanager
def afterwards(work: Callable[..., bool | None], **arguments: Any) -> Iterator[Lease]:
    """Has the chore done however the block ends. If the block loses the lease, a worker may have begun it."""
    assert chores[work.__name__] is work
    row = Chore.objects.create(name=work.__name__, arguments=arguments, leased_until=timezone.now() + TERM)
    lease = Lease(row)
    lease.claim(ends_rest=True)
    try:
        with lease.kept_alive():
            yield lease
    finally:
        with suppress(*OUTAGES):
            lease.finish(rest=TERM)
            Doing(row).make(ends_rest=True)


def left_chores() -> QuerySet[Chore]:
    return Chore.objects.filter(unleased(), name__in=list(chores))


def resume_chores() -> None:
    take_turns(map(Doing, left_chores().order_by("pk")))


class Doing(Attempt[Chore]):
    is_timed = False

    def run(self) -> None:
        if chores[self.row.name](**self.row.arguments):
            self.lease.finish()
        else:
            self.row.delete()

    def give_up(self, reason: Message) -> None:
        self.lease.retry_later(REST_AFTER_FAILURES, attempts=0)


class DoingAtOnce(Doing):
    """By the process that asked for it, unless its transaction was rolled back or a worker has begun it."""

    def make(self, **unchanged: Any) -> bool:
        return super().make(ends_rest=True, leased_until=self.row.leased_until, **unchanged)
