"""The sweeps of `accounts`, which knows nothing of workers and their lanes."""

from accounts.housekeeping import forget_expired
from accounts.mail.delivery import deliver_waiting
from tallying.models import Lane
from tallying.sweeps import sweep


@sweep(Lane.MAIL, every=1)
def mail_about_accounts() -> None:
    deliver_waiting()


@sweep(Lane.MAIL, every=600)
def tidy_accounts() -> None:
    forget_expired()
