"""The refusals, which polls share with accounts, and the errors that become one."""

import logging

from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext as _

from accounts.refusals import (
    Conflict,
    Forbidden,
    Invalid,
    Missing,
    Refusal,
    TooFast,
    TooLarge,
    Unavailable,
    Unidentified,
)
from tallying.models import Box

__all__ = [
    "Conflict",
    "Forbidden",
    "Invalid",
    "Missing",
    "Refusal",
    "TooFast",
    "TooLarge",
    "Unavailable",
    "Unidentified",
    "as_refusal",
]

logger = logging.getLogger(__name__)


def as_refusal(error: Exception) -> Refusal | None:
    """The error as something to tell the user, or None if it is a fault of ours."""
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database refused a request: %s", error)
        if "disk is full" in str(error) or "No space left" in str(error):
            return Unavailable("disk_full", _("The server's disk is full, so this was not stored. Try again later."))
        return Unavailable("unavailable", _("The server cannot reach its storage. Send the same again in a moment."))
    if isinstance(error, Box.DoesNotExist):  # while the request waited for its lock
        return Missing("not_found", _("This poll has just been deleted."))
    return error if isinstance(error, Refusal) else None
