"""Hands waiting mail to the mail server, and webhooks to their receivers. Each is marked as sent only once accepted.

Each is a Fallible row with a `status`. Its text is written as it is sent, and never stored.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from wording import Message
from workqueue import allowance, backoff
from workqueue.attempts import Attempt
from workqueue.batches import BatchLease, Share
from workqueue.connections import Connections
from workqueue.leases import failed, unleased
from workqueue.posting import NotPostedError, Post, send
from workqueue.smtp import Blame, Failure, failure_of, has_mail_server

WAITING, SENT, FAILED, CANCELLED = "waiting", "sent", "failed", "cancelled"
# So many mails share a connection, for so long. Then others have a turn, so that a large roll holds up nobody.
TURN, TURN_SECONDS = 50, 2.0
# Mails are marked as sent a batch at a time, so a killed worker's batch may arrive twice. It holds as many as the
# server takes in this time, or one for each connection if the server is slow.
BATCH_SECONDS, LARGEST_BATCH = 0.1, 32
# A worker stays awake for a shorter wait under the provider's limit. The end of a longer one is noticed in time.
NEAR_WAIT = timedelta(minutes=1)
# Together they outlast a daily quota.
RETRY_DELAYS = [timedelta(seconds=seconds) for seconds in (2, 15, 120, 600, 1_800, 7_200, 21_600, 28_800, 28_800)]

# Writes a row's mail, outside any transaction. None cancels a mail that is no longer needed.
Writer = Callable[[Any], EmailMessage | None]
# Stores the links in these rows' mails, in a transaction that has locked the rows, and waits for no other lock.
# Returns the rows whose mail may go. The others are written again.
LinkKeeper = Callable[[list[Any]], list[Any]]


@dataclass
class NextBatch:
    """How many mails this worker claims next. It follows the server's speed."""

    mails: int = 1


next_batch = NextBatch()


def due(mails: QuerySet[Any]) -> QuerySet[Any]:
    """Those of the mails that this worker may try now, in the order in which to try them."""
    waiting = mails.filter(unleased(), status=WAITING)
    if not (has_mail_server() and waiting.exists() and backoff.knows_site_url(server := backoff.mail_server())):
        return waiting.none()
    if backoff.is_paused(server):
        waiting = waiting.none() if server.holds_new_mail else waiting.filter(error="")
    if server.pauses and server.run:
        # The run may be bad addresses after all. Those behind it must not wait out a pause for each.
        return waiting.order_by(F("leased_until").asc(nulls_first=True), "?")
    return waiting.order_by("pk")


def has_due(mails: QuerySet[Any], *, for_roll: bool = False) -> bool:
    """For a sweep's `when`. With Redis beat asks, and it need not have the settings that the workers have."""
    if settings.REDIS_URL and not (has_mail_server() and settings.RANKWELL_URL_IS_SET):
        return mails.filter(unleased(), status=WAITING).exists()
    return due(mails).exists() and allowance.room(for_roll=for_roll).wait < NEAR_WAIT


def take_turn(mails: QuerySet[Any], write: Writer, keep_links: LinkKeeper = list, *, for_roll: bool = False) -> bool:
    """Sends the first of the mails that are due. Returns whether it tried any."""
    deadline = time.monotonic() + TURN_SECONDS
    if not (rows := _next_rows(mails, TURN, deadline, for_roll)):
        return False
    try:
        connections = Connections()
    except (OSError, ValueError) as error:
        backoff.pause(failure_of(error))
        return True
    with closing(connections):
        backoff.note_connected()
        while rows:
            batch = Batch(rows, connections, for_roll)
            batch.deliver(write, keep_links)
            if batch.ends_turn or connections.rounds >= TURN or time.monotonic() > deadline:
                break
            rows = _next_rows(mails, (TURN - connections.rounds) * connections.most, deadline, for_roll)
    return True


def _next_rows(mails: QuerySet[Any], most: int, deadline: float, for_roll: bool) -> list[Any]:
    """Waits for room under the provider's limit, if there will be some before the deadline."""
    while rows := list(due(mails)[: min(most, next_batch.mails)]):
        room, first = allowance.room(for_roll=for_roll), rows[0]
        if room.mails:
            # A mail that a dead worker held goes alone, as it may be what killed the worker.
            fresh = [first] if first.lease else [row for row in rows if not row.lease]
            alike = [row for row in fresh if row.attempts == first.attempts]
            return alike[: int(min(len(alike), room.mails))]
        if time.monotonic() + room.wait.total_seconds() > deadline:
            break
        time.sleep(room.wait.total_seconds())
    return []


def _sent() -> dict[str, Any]:
    return {"status": SENT, "sent_at": timezone.now(), "error": "", "reason": None}


class Sending(Attempt[Any]):
    delays = RETRY_DELAYS
    is_timed = False  # the connection has its own limit

    def give_up(self, reason: Message) -> None:
        self.lease.finish(status=FAILED, **failed(reason))


class Posting(Sending):
    """A webhook's row also keeps its `tries` and the latest `answer`, for its log."""

    failure = "webhook-failed"
    ends_turn = False

    def __init__(self, row: Any, write: Callable[[Any], Post | None]) -> None:
        super().__init__(row)
        self.write = write

    def run(self) -> None:
        try:
            if (post := self.write(self.row)) is None:
                self.lease.finish(status=CANCELLED)
                return
            self.lease.update(tries=F("tries") + 1, answer=None)
            status = send(post)
        except NotPostedError as error:
            self._failed(error.reason)
            return
        self.lease.update(answer=status)
        if HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
            self.lease.finish(**_sent())
            return
        is_redirect = HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST
        reason = Message("webhook-failed", case="redirect" if is_redirect else "refused", status=str(status))
        if status == HTTPStatus.GONE:
            self.give_up(reason)
        else:
            self._failed(reason)

    def _failed(self, reason: Message) -> None:
        self.retry(reason, **failed(reason))
        self.ends_turn = True


class Batch:
    """Three short commits serve all its mails: the claim, their links, and the mark as sent. None spans any sending."""

    def __init__(self, rows: list[Any], connections: Connections, for_roll: bool) -> None:
        self.rows, self.connections, self.for_roll = rows, connections, for_roll
        self.lease, self.ends_turn = BatchLease(rows), False
        self.written: dict[Any, EmailMessage] = {}  # by row, until it is offered to the server
        self.accepted: list[Any] = []

    def deliver(self, write: Writer, keep_links: LinkKeeper) -> None:
        if not self.lease.claim(attempts=self.rows[0].attempts, status=WAITING):
            return
        with self.lease.kept_alive():
            # Writing a mail may end its earlier link, which another worker may be sending.
            for row in self.lease.held_among(self.rows):
                Writing(row, self, write).make()
            with transaction.atomic():
                # A link is kept only if its mail was not cancelled, deleted or replaced meanwhile.
                held = self.lease.lock(status=WAITING)
                rows = [row for row in self.written if row.pk in held]
                handover = allowance.reserve(len(rows), for_roll=self.for_roll)
                rows = keep_links(rows[: handover.mails])
            offered = self._offer(rows)
            self.mark_accepted()
            allowance.settle(handover, offered)
            self.lease.let_go(list(self.written), attempts=self.rows[0].attempts)

    def mark_accepted(self) -> None:
        if self.accepted:
            self.lease.let_go(self.accepted, attempts=0, **_sent())
            self.accepted.clear()
            backoff.note_accepted()

    def _offer(self, rows: list[Any]) -> int:
        """Returns how many it offered. The rest are left to a later batch if the server turns slow, or refuses all."""
        start, offered, rounds = time.perf_counter(), 0, 0
        while offered < len(rows) and not self.ends_turn and time.perf_counter() < start + TURN_SECONDS:
            outcomes = self.connections.send([self.written[row] for row in rows[offered:]])
            for row, outcome in zip(rows[offered:], outcomes, strict=False):
                del self.written[row]
                Delivery(row, self, outcome).make()
            offered, rounds = offered + len(outcomes), rounds + 1
            fitting = max(1, int(BATCH_SECONDS * rounds / (time.perf_counter() - start)))
            next_batch.mails = 1 if self.ends_turn else min(fitting * self.connections.most, LARGEST_BATCH)
        return offered


class InBatch(Sending):
    failure = "mail-failed"

    def __init__(self, mail: Any, batch: Batch) -> None:
        super().__init__(mail)
        self.batch, self.lease = batch, Share(mail, batch.lease)


class Writing(InBatch):
    def __init__(self, mail: Any, batch: Batch, write: Writer) -> None:
        super().__init__(mail, batch)
        self.write = write

    def run(self) -> None:
        if (message := self.write(self.row)) is None:
            self.lease.finish(status=CANCELLED)
        else:
            self.batch.written[self.row] = message


class Delivery(InBatch):
    def __init__(self, mail: Any, batch: Batch, outcome: Future[int]) -> None:
        super().__init__(mail, batch)
        self.outcome = outcome

    def run(self) -> None:
        try:
            self.outcome.result()
        except (OSError, ValueError) as error:
            self.batch.mark_accepted()  # first, as an accepted mail ends a run of refusals
            self._refused(failure_of(error))
        else:
            self.batch.accepted.append(self.row)

    def _refused(self, failure: Failure) -> None:
        reason = Message("mail-failed", case="refused", answer=failure.reason)
        if excused := backoff.excused_by(failure, self.row):
            self.lease.finish(**failed(reason))
            for model, pk in excused:
                refused = apps.get_model(str(model)).objects.filter(pk=pk, status__in=[WAITING, FAILED], lease="")
                refused.update(status=WAITING, leased_until=timezone.now(), attempts=0)
        elif failure.permanent:
            self.give_up(reason)
        else:
            self.retry(reason, **failed(reason))
        if (excused or failure.hung_up) and not self.batch.ends_turn:
            # A few addresses that are refused again and again must not hold up everybody else's mail.
            backoff.pause(failure, holds_new_mail=failure.blame is Blame.SERVER or not self.row.error)
            self.batch.ends_turn = True
