"""What happens to an open job between requests: its tasks follow the latest estimate, and it closes once settled."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from polls.core import events
from polls.core.lifecycle import close_poll
from polls.crowd.assignments import tasks_out
from polls.crowd.job import Estimate, all_jobs, estimate_of, lock_job, stored_estimates
from polls.crowd.proposals import LOW_STOCK, restock
from polls.models import Poll
from polls.models.crowd import Job
from tallying.models import State
from wording import Message
from workqueue.attempts import Attempt
from workqueue.leases import unleased
from workqueue.turns import take_turns

# How long a settled job keeps its workers waiting, in case the tasks that are out unsettle it. Then it lets them go,
# and closes as any job does, once those tasks are back.
GRACE = timedelta(seconds=30)
REST_AFTER_FAILURES = timedelta(minutes=5)


def tend_jobs() -> None:
    take_turns(map(Upkeep, due_jobs().select_related("poll__box")))


class Upkeep(Attempt[Job]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.owner = job.poll.box.owner

    def run(self) -> None:
        job, estimate = self.row, estimate_of(self.row.poll)
        if not ((job.settling or estimate.settled) and _wind_down(job, estimate)):
            restock(job, estimate)
        self.lease.finish()

    def give_up(self, reason: Message) -> None:
        """Meanwhile its tasks are chosen at random."""
        self.lease.retry_later(REST_AFTER_FAILURES, attempts=0)


def due_jobs() -> QuerySet[Job]:
    revision = Subquery(stored_estimates().filter(box=OuterRef("poll__box")).values("revision"))
    jobs = all_jobs().filter(unleased(), poll__box__state=State.OPEN).alias(stock=Count("proposals"), latest=revision)
    return jobs.filter(Q(stock__lt=LOW_STOCK) | Q(settling=True) | ~Q(planned_from=F("latest")))


@transaction.atomic
def _wind_down(job: Job, estimate: Estimate) -> bool:
    """Whether the job is closing. Tasks stop first, and it closes only if it is settled with every judgment counted."""
    poll = job.poll
    job = lock_job(poll)
    poll.refresh_from_db(fields=["setup"])
    may_close = poll.setup["close_when_settled"] and not (job.closed_itself or job.catching_up)
    closing = estimate.settled and may_close and poll.box.takes_ballots
    job.settling = closing
    awaited = tasks_out(job).filter(held_since__gt=timezone.now() - GRACE)
    closes_now = closing and estimate.revision >= poll.box.revision and not awaited.exists()
    if estimate.settled and (closes_now or not closing) and not job.has_settled:
        job.has_settled = True
        events.settled.send(Poll, poll=poll)
    if closes_now:
        close_poll(poll, None)
        job.settling, job.closed_itself = False, True
    job.save(update_fields=["settling", "has_settled", "closed_itself"])
    return closing
