"""Connections to the mail server, used side by side: one alone spends nearly all its time waiting for answers."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend


class Connections:
    def __init__(self) -> None:
        """Opens the first, or raises. A wrong password is thus tried only once."""
        self.most = max(1, settings.EMAIL_CONNECTIONS)
        self._open, self._threads = [_opened()], ThreadPoolExecutor(self.most)
        self.rounds = 0

    def send(self, messages: Sequence[EmailMessage]) -> list[Future[int]]:
        """Offers the first of the messages, one on each connection, and returns the outcomes of those."""
        if (missing := min(len(messages), self.most) - len(self._open)) > 0:
            openings = [self._threads.submit(_opened) for _ in range(missing)]
            self._open += [each.result() for each in openings if not each.exception()]
            if any(each.exception() for each in openings):
                self.most = len(self._open)  # the server allows no more
        pairs = zip(self._open, messages, strict=False)
        outcomes = [self._threads.submit(connection.send_messages, [message]) for connection, message in pairs]
        wait(outcomes)
        self.rounds += 1
        return outcomes

    def close(self) -> None:
        with self._threads:
            for connection in self._open:
                self._threads.submit(_close, connection)


def _opened() -> BaseEmailBackend:
    connection = get_connection()
    try:
        connection.open()
    except (OSError, ValueError):
        _close(connection)
        raise
    return connection


def _close(connection: BaseEmailBackend) -> None:
    with suppress(OSError):
        connection.close()
