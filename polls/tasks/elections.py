"""The sweeps that run an election: its schedule, its mail and its record."""

from celery import shared_task

from polls.mail.delivery import deliver_waiting
from polls.records import publish_due_records
from polls.schedule import keep_schedule
from tallying.models import Lane


@shared_task(queue=Lane.QUICK.value, every=0.5)
def open_and_close() -> None:
    keep_schedule()


@shared_task(queue=Lane.MAIL.value, every=0.5)
def mail_voters() -> None:
    deliver_waiting()


@shared_task(queue=Lane.SLOW.value, every=1)
def publish_records() -> None:
    publish_due_records()
