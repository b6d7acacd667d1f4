"""One worker at a time holds a row of pending work. If it dies, the lease runs out and the sweep finds the row."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db import DatabaseError, InterfaceError, OperationalError, connection, models
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from wording import Message, Words

# Short, so that work resumes soon after a crash; a living worker keeps renewing it.
TERM = timedelta(seconds=5)
OUTAGES = (OperationalError, InterfaceError)
# Nobody holds the row and no attempt has failed, so any `leased_until` is only a rest after finished work.
RESTING = Q(lease="", attempts=0)

logger = logging.getLogger(__name__)


class Leased(models.Model):
    """Pending work that one worker at a time may hold."""

    lease = models.CharField(max_length=32, blank=True)
    leased_until = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True


class Fallible(Leased):
    """Work that keeps why it last failed."""

    error = models.TextField(blank=True)  # in English
    reason = models.JSONField(null=True, blank=True)  # the error's facts, which version 1 did not store

    class Meta:
        abstract = True

    @admin.display(description=_("error"))
    def why_failed(self) -> str:
        return self.error and Words().say(self.reason or self.error)


def failed(reason: Message) -> dict[str, Any]:
    """The fields in which a Fallible row keeps its failure."""
    return {"error": reason.message, "reason": reason.facts}


# Rows whose attempt in this process met a database outage. That says nothing about the work, so it costs no attempt.
_interrupted: set[tuple[type[Leased], Any]] = set()
# Those that this thread keeps alive, as one piece of work may take on another.
kept_leases: ContextVar[tuple["Lease", ...]] = ContextVar("kept_leases", default=())


def unleased() -> Q:
    return Q(leased_until=None) | Q(leased_until__lt=timezone.now())


class Lease:
    def __init__(self, row: Leased) -> None:
        self.token = secrets.token_hex(16)
        self._held, self.name = row, (type(row), row.pk)
        self._row: QuerySet[Any] = type(row)._default_manager.filter(pk=row.pk)
        # Set once the row is gone or another worker's, or its work is no longer wanted.
        self.is_lost = False
        self._is_wanted: Callable[[], bool] = lambda: True
        self._renewer: threading.Thread | None = None
        self._done = threading.Event()

    @property
    def is_excused(self) -> bool:
        return self.name in _interrupted

    def excuse(self) -> None:
        """The attempt met an outage, so this process's next claim does not count it."""
        _interrupted.add(self.name)

    def claim(self, *, ends_rest: bool = False, **unchanged: Any) -> bool:
        """The attempt is counted now, so that work which kills its worker runs out of attempts too."""
        free = self._row.filter(unleased() | RESTING if ends_rest else unleased(), **unchanged)
        excused = self.is_excused
        attempts = 1 if excused else F("attempts") + 1
        claimed = free.update(lease=self.token, leased_until=timezone.now() + TERM, attempts=attempts)
        if claimed and excused:
            _interrupted.discard(self.name)
            self._held.attempts = 0
        return bool(claimed)

    def update(self, **changes: Any) -> bool:
        """Writes to the row only if this lease still holds it."""
        with self._noting_outages():
            return bool(self._row.filter(lease=self.token).update(**changes))

    def renew(self) -> bool:
        return self.update(leased_until=timezone.now() + TERM)

    def finish(self, *, rest: timedelta | None = None, **changes: Any) -> bool:
        """With `rest`, sweeps pass the row over for that long."""
        self._done.set()
        return self.update(lease="", leased_until=timezone.now() + rest if rest else None, attempts=0, **changes)

    def retry_later(self, after: timedelta, **changes: Any) -> None:
        self.update(lease="", leased_until=timezone.now() + after, **changes)

    def hand_back(self) -> None:
        """Lets go as if it had never been claimed."""
        self.update(lease="", leased_until=None, attempts=F("attempts") - 1)

    @contextmanager
    def kept_alive(self, is_wanted: Callable[[], bool] = lambda: True) -> Iterator[None]:
        self._is_wanted = is_wanted
        self.start_renewing()
        outer = kept_leases.set((*kept_leases.get(), self))
        try:
            with self._noting_outages():
                yield
        finally:
            kept_leases.reset(outer)
            self.stop_renewing()

    def start_renewing(self) -> None:
        self._done = threading.Event()
        self._renewer = threading.Thread(target=self._renew_until, args=[self._done], daemon=True)
        self._renewer.start()

    def stop_renewing(self, *, wait: bool = False) -> None:
        self._done.set()
        if wait and self._renewer:
            self._renewer.join()

    @contextmanager
    def _noting_outages(self) -> Iterator[None]:
        try:
            yield
        except OUTAGES:
            self.excuse()
            raise

    def _renew_until(self, done: threading.Event) -> None:
        while not done.wait(TERM.total_seconds() / 4):
            try:
                is_held = self.renew() and self._is_wanted()
                self.is_lost = not (is_held or done.is_set())
            except DatabaseError as error:
                logger.warning("Could not renew a lease: %s", error)
            finally:
                connection.close()
