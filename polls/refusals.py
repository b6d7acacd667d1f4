"""Why something was not done. Pages show the `detail`; the API also sends the stable `code`."""

import logging

from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext as _

logger = logging.getLogger(__name__)


class Refusal(Exception):
    status = 400

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code, self.detail = code, detail


class Invalid(Refusal):
    status = 400


class Unidentified(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class Missing(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class TooFast(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503


def as_refusal(error: Exception) -> Refusal | None:
    """The error as something to tell the user, or None if it is a fault of ours."""
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database refused a request: %s", error)
        if "disk is full" in str(error) or "No space left" in str(error):
            return Unavailable("disk_full", _("The server's disk is full, so this was not stored. Try again later."))
        return Unavailable("unavailable", _("The server cannot reach its storage. Send the same again in a moment."))
    if isinstance(error, RequestDataTooBig):
        return TooLarge("too_large", _("The request is too large."))
    return error if isinstance(error, Refusal) else None
