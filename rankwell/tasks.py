"""The sweeps of `accounts`, which knows nothing of workers and their lanes, and a watch on the secret key."""

import logging

from accounts.housekeeping import forget_expired, has_expired
from accounts.mail import deliver_waiting, has_due_mail
from rankwell.keys import key_fault
from workqueue.lanes import Lane
from workqueue.models import MailServer
from workqueue.sweeps import alarm, sweep

logger = logging.getLogger(__name__)

sweep(Lane.MAIL, when=has_due_mail, every=1)(deliver_waiting)
alarm(MailServer.objects.all(), "paused_until")
sweep(Lane.MAIL, when=has_expired, every=600)(forget_expired)


@sweep(Lane.MAIL, when=lambda: bool(key_fault()), every=600)
def watch_key() -> None:
    """A worker closes polls on time, and may have been given another key than the web server."""
    if fault := key_fault():
        logger.error("%s", fault)
