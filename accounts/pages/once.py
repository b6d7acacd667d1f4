"""Forms that are answered with a secret, and so cannot redirect. A browser sends such a form again on a reload."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest

from accounts.credentials import digest


class SentAgainError(Exception):
    """The reader is taken `back` to a page from which they can ask anew."""

    def __init__(self, back: str) -> None:
        super().__init__(back)
        self.back = back


@contextmanager
def once(request: HttpRequest, *, back: str) -> Iterator[None]:
    """Runs its block for the first sending of a form only. A block that raises does not use the form up.

    Django masks the CSRF token anew for each page, so only the very same form repeats all of its fields.
    The cache is a table, whose primary key decides between two sendings at one moment.
    """
    sent = "sent:" + digest(repr((request.user.pk, request.path, sorted(request.POST.lists()))))
    if not cache.add(sent, True, settings.CSRF_COOKIE_AGE):
        raise SentAgainError(back)
    try:
        yield
    except Exception:
        cache.delete(sent)
        raise
