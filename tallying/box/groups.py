"""Group commit: threads that wait for the same thing are served together, with one query or one write to disk."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Generic, TypeVar

from django.db import DatabaseError, InterfaceError, connection, transaction
from django.utils import translation

Key = TypeVar("Key", bound=Hashable)
Request = TypeVar("Request")
Reply = TypeVar("Reply")

# SQLite makes a writer sleep and retry while another writes, and with a rollback journal a reader while one commits.
# They would often sleep too long, so this process's threads wait here instead.
_sqlite_turn = threading.RLock()
_not_committing = threading.Event()
_not_committing.set()
COMMIT_PATIENCE_SECONDS = 0.1


class _Group:
    def __init__(self) -> None:
        self.requests: list[Any] = []
        self.replies: Sequence[Any] = ()
        self.has_started, self.served = False, threading.Event()


class Groups(Generic[Key, Request, Reply]):
    """`serve` takes the requests under one key, and returns for each its reply or the error that it is to raise.

    Nobody waits for a group to fill: it is whoever came while the one before was served. Its first thread serves it.
    A group starts after its last request came, so no reply is older than its request.
    """

    def __init__(self, serve: Callable[[Key, list[Request]], Sequence[Reply | Exception]]) -> None:
        self._serve, self._lock = serve, threading.Lock()
        self._latest: dict[Key, _Group] = {}

    def join(self, key: Key, request: Request) -> Reply:
        """Inside a transaction the request is served alone, since no other thread could be part of that."""
        reply = self._serve(key, [request])[0] if connection.in_atomic_block else self._in_group(key, request)
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def _in_group(self, key: Key, request: Request) -> Any:
        with self._lock:
            ahead = self._latest.get(key)
            group = self._latest[key] = ahead if ahead and not ahead.has_started else _Group()
            place = len(group.requests)
            group.requests.append(request)
        if ahead:
            _wait_for(ahead)
        if group is not ahead:
            self._lead(key, group)
        return group.replies[place]

    def _lead(self, key: Key, group: _Group) -> None:
        _not_committing.wait(COMMIT_PATIENCE_SECONDS)
        with self._lock:
            group.has_started = True
        try:
            group.replies = self._serve(key, group.requests)
        except BaseException as error:
            group.replies = [error] * len(group.requests)
        finally:
            with self._lock:
                if self._latest[key] is group:
                    del self._latest[key]
            group.served.set()


def _wait_for(group: _Group) -> None:
    if connection.vendor == "postgresql":
        connection.close()  # back to the pool, or those who wait could hold all that their leader needs
    group.served.wait()


@contextmanager
def short_transaction() -> Iterator[None]:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    with _sqlite_turn:
        try:
            with transaction.atomic():
                yield
                _not_committing.clear()
        finally:
            _not_committing.set()


def in_own_language(work: Callable[..., Reply]) -> Callable[..., Reply | Exception]:
    """For work that a group's leader does: it returns its refusal, in the language of the thread that asked.

    The database's errors are raised, as they end the whole transaction.
    """
    language = translation.get_language()

    def attempt(*arguments: Any) -> Reply | Exception:
        try:
            with nullcontext() if translation.get_language() == language else translation.override(language):
                return work(*arguments)
        except (DatabaseError, InterfaceError):
            raise
        except Exception as refusal:
            return refusal

    return attempt


def write_together(box_id: int, work: Callable[[], Reply]) -> Reply:
    """Does a short write in one transaction with the others that wait for this box. It is on disk when this returns.

    If it raises, nothing of it is stored. It may run on another thread.
    """
    return _WRITES.join(box_id, in_own_language(transaction.atomic(work)))


def _write_all(_box_id: int, writes: list[Callable[[], Any]]) -> list[Any]:
    with short_transaction():
        return [write() for write in writes]


_WRITES = Groups(_write_all)
