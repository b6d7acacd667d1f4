"""The embedded database lies beside the secret key, so there sealing is not enough: no earlier bundle may stay."""

import logging
import time

from django.db import connection, transaction

PATIENCE_SECONDS = 20
RETRY_SECONDS = 0.01

logger = logging.getLogger(__name__)


def forget_on_commit() -> None:
    # Robust, since by then the change is stored, and an error would say that it was not.
    transaction.on_commit(forget_earlier_versions, robust=True)


def forget_earlier_versions() -> None:
    """Empties SQLite's write-ahead log. A rollback journal empties itself, and freed pages are zeroed."""
    if connection.vendor != "sqlite":
        return
    deadline = time.monotonic() + PATIENCE_SECONDS
    # SQLite waits for readers and writers by itself, but not for another checkpoint.
    while _is_blocked():
        if time.monotonic() > deadline:
            logger.error("A long read keeps earlier versions of secret ballots in the log, until the next secret cast.")
            return
        time.sleep(RETRY_SECONDS)


def _is_blocked() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return bool(cursor.fetchone()[0])
