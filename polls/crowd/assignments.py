"""Handing out tasks. A worker holds each on a lease, and one that runs out goes to the next worker."""

import random
from collections.abc import Collection
from copy import copy
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.refusals import Conflict, Missing
from polls.crowd import statements
from polls.crowd.catalogue import Catalogue, Pick, Place, catalogue_of
from polls.crowd.job import lock_job
from polls.crowd.workers import require_understanding
from polls.models import Poll
from polls.models.crowd import PAID, Assignment, Job, Proposal, Stage, Worker
from tallying.box import rows
from tallying.box.groups import Groups, short_transaction
from tallying.models import State

# Without a bound, a worker could read every item by skipping.
MOST_SHOWN_PER_ANSWER, SPARE_TASKS = 3, 10


class Paused(Conflict):
    """There is no task now, but there may be one later."""


class _MustWait(Exception):
    """Without words, as another worker's thread may have served this one."""


class Answers(NamedTuple):
    """One worker's."""

    paid: int
    last_counted: str | None  # the id of its task
    ended_late: bool  # the latest came too late to be counted


def hand_out(worker: Worker, *, resume: bool = False) -> Assignment | None:
    """A task that this worker has never had, or None if there is no more for them. Nothing is fitted here.

    With `resume`, a task that they already hold comes first.
    """
    poll = worker.job.poll
    if poll.state == State.DRAFT:
        raise Conflict("not_open", _("This job has not opened yet."))
    if not poll.box.takes_ballots:
        return None
    require_understanding(worker)
    catalogue_of(poll)  # read before the lock, and again under it only if items came meanwhile
    try:
        return _ROUNDS.join(poll.pk, _Ask(worker, resume))
    except _MustWait:
        raise Paused("paused", _("This job is paused. Try again in a moment.")) from None


@transaction.atomic
def finish(worker: Worker) -> None:
    """Entitles the worker to the completion code, whatever the model makes of them, once there is no task to do.

    Someone who has answered need not sit out a pause.
    """
    try:
        if hand_out(worker, resume=True):
            raise Conflict("unfinished", _("There are tasks left for you."))
    except Paused:
        if not answers_of(worker).last_counted:
            raise
    if worker.failed_checks:
        require_understanding(worker)
    if worker.job.poll.has_ended:
        # They have left, so the close need not wait for them.
        worker.assignments.filter(stage=Stage.HELD).update(stage=Stage.LAPSED)
    worker.finished = True
    worker.save(update_fields=["finished"])


@transaction.atomic
def skip(worker: Worker, assignment_id: str) -> None:
    """The worker is never given it again, and it no longer counts against any limit."""
    lock_job(worker.job.poll)
    assignment = assignment_of(worker, assignment_id)
    if assignment.stage in PAID:
        raise Conflict("answered", _("This task has been answered. Undo the answer first."))
    assignment.stage = Stage.SKIPPED
    assignment.save(update_fields=["stage"])


def assignment_of(worker: Worker, assignment_id: str) -> Assignment:
    # A page passes the id as it was posted, and PostgreSQL cannot be asked for a null character.
    found = statements.assignment_with_id(worker, assignment_id) if assignment_id.isalnum() else None
    if found is None:
        raise Missing("unknown_assignment", _("You were not given such a task."))
    return found


def held_by(worker: Worker) -> Assignment | None:
    """The oldest, so that a task whose answer was undone comes before the one that followed it."""
    return statements.oldest_held(worker)


def answers_of(worker: Worker) -> Answers:
    stages = statements.stages_of_answers(worker)
    last_counted = next((pk for pk in reversed(stages) if stages[pk] == Stage.ANSWERED), None)
    return Answers(len(stages), last_counted, next(reversed(stages.values()), None) == Stage.LATE)


def is_waiting(job: Job, worker: Worker) -> bool:
    return job.paused or job.settling or worker.paused


def has_room(worker: Worker, own_stages: list[str], out: int) -> bool:
    """Whether the job and this worker may have one judgment more. Each task that is `out` to a human counts as one."""
    job, setup = worker.job, worker.job.poll.setup
    if sum(map(own_stages.count, (*PAID, Stage.HELD))) >= setup["tasks_per_worker"]:
        return False
    if worker.automated or not setup["max_judgments"]:
        return True
    if job.poll.box.ballots + out < setup["max_judgments"]:  # even with those of automated judges
        return True
    return human_judgments(job) + out < setup["max_judgments"]


def human_judgments(job: Job) -> int:
    """An automated judge's are not paid for, so they count toward no cap."""
    judges = dict(job.workers.filter(automated=True).values_list("pk", "imported"))
    answered = Assignment.objects.filter(worker__in=list(judges), stage=Stage.ANSWERED).count()
    return job.poll.box.ballots - sum(judges.values()) - answered


def release_lapsed(job: Job) -> int:
    """Returns how many tasks humans still hold. The caller holds the box's lock."""
    lease_start = _lease_start(job.poll)
    out, overdue = statements.count_held(job, lease_start)
    if overdue:
        lapsed = _held(job).filter(held_since__lte=lease_start)
        picks = [Pick(*each) for each in lapsed.values_list("question", "shown")]
        lapsed.update(stage=Stage.LAPSED)
        catalogue = catalogue_of(job.poll)
        wanted = (pick for pick in picks if pick.question not in catalogue.gold and catalogue.stands(pick))
        Proposal.objects.bulk_create(Proposal(job=job, abandoned=True, **pick.fields()) for pick in wanted)
    return out


def tasks_out(job: Job) -> QuerySet[Assignment]:
    return _held(job).filter(held_since__gt=_lease_start(job.poll))


def expiry_of(assignment: Assignment, poll: Poll) -> datetime:
    return assignment.held_since + timedelta(seconds=poll.setup["lease_seconds"])


class _Ask(NamedTuple):
    worker: Worker
    resume: bool


class _Round:
    """The workers who ask together, served in turn from one reading of the job. The caller holds the box's lock."""

    def __init__(self, job: Job, asks: list[_Ask]) -> None:
        self.job, self.catalogue, self.out = job, catalogue_of(job.poll), release_lapsed(job)
        self.had, self.stock = statements.tasks_had({ask.worker.pk for ask in asks}), statements.stock_of(job)
        self.taken: list[int] = []

    def serve(self, ask: _Ask) -> Assignment | _MustWait | None:
        worker, had = ask.worker, self.had[ask.worker.pk]
        if ask.resume and Stage.HELD in had.values():
            return held_by(worker)
        most_shown = MOST_SHOWN_PER_ANSWER * worker.job.poll.setup["tasks_per_worker"] + SPARE_TASKS
        if worker.excluded or not has_room(worker, list(had.values()), self.out) or len(had) >= most_shown:
            return None
        if is_waiting(self.job, worker):
            return _MustWait()
        if (pick := self._choose(worker, had)) is None:
            return None
        assignment = Assignment(job=worker.job, worker=worker, **pick.fields())
        rows.insert(assignment)
        had[assignment.signature] = Stage.HELD
        self.out += not worker.automated
        return assignment

    def _choose(self, worker: Worker, had: dict[str, str]) -> Pick | None:
        catalogue, own = self.catalogue, self.catalogue.written_by(worker.external_id)
        if worker.automated:
            return _answered_by_a_human(self.job, worker, catalogue, own) or catalogue.any_task(had, own)
        if _gold_is_due(self.job.poll, worker, len(had)) and (gold := catalogue.gold_task(had, own)):
            return gold
        for proposal, signature in self.stock.items():
            if signature not in had and not (pick := Pick.with_signature(signature)).shows_any(own):
                del self.stock[proposal]
                self.taken.append(proposal)
                return pick
        # An empty stock says only that the planner is behind.
        return catalogue.any_task(had, own)


def _serve_all(_poll_id: str, asks: list[_Ask]) -> list[Assignment | _MustWait | None]:
    with short_transaction():
        job = lock_job(asks[0].worker.job.poll)
        for ask in asks[1:]:
            ask.worker.job.poll.box = copy(job.poll.box)
        if not job.poll.box.takes_ballots:
            return [None] * len(asks)
        this_round = _Round(job, asks)
        replies = list(map(this_round.serve, asks))
        statements.delete_proposals(this_round.taken)
    return replies


_ROUNDS = Groups(_serve_all)


def _answered_by_a_human(job: Job, judge: Worker, catalogue: Catalogue, own: Collection[Place]) -> Pick | None:
    """The same tasks show how far the two agree, and the stock is left for those whose judgments count."""
    by_humans = job.assignments.filter(stage=Stage.ANSWERED, worker__automated=False)
    answered = by_humans.exclude(question__in=catalogue.gold)
    new = answered.exclude(signature__in=judge.assignments.values("signature")).order_by("pk")
    picks = (Pick.shuffled(*task) for task in new.values_list("question", "shown")[:SPARE_TASKS])
    return next((pick for pick in picks if catalogue.stands(pick) and not pick.shows_any(own)), None)


def _gold_is_due(poll: Poll, worker: Worker, given: int) -> bool:
    """Once in each run of `gold_every` tasks, at a place that the worker cannot foresee."""
    every = min(poll.setup["gold_every"], max(poll.setup["tasks_per_worker"], 2))
    run, place = divmod(given, every)
    return random.Random(f"{worker.pk} {worker.entered_at.timestamp()} {run}").randrange(every) == place


def _held(job: Job) -> QuerySet[Assignment]:
    return job.assignments.filter(stage=Stage.HELD)


def _lease_start(poll: Poll) -> datetime:
    return timezone.now() - timedelta(seconds=poll.setup["lease_seconds"])
