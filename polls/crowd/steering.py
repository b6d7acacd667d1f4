"""The requester's controls over a running job and its workers. None of them deletes a judgment."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Missing
from polls.core.history import is_erased
from polls.core.kinds import kind_of
from polls.core.lifecycle import close_poll, open_poll
from polls.core.log import log, log_changes
from polls.crowd.job import job_of, lock_job
from polls.crowd.setup import checked_setup
from polls.crowd.workers import MAX_WORKERS
from polls.models import Poll
from polls.models.crowd import Worker
from tallying.box.packing import QuestionLayout
from tallying.models import State

# They bear on what is paid for, and not on what a judgment means.
ADJUSTABLE = ("max_judgments", "tasks_per_worker", "close_when_settled", "bonus")


@transaction.atomic
def pause_job(poll: Poll, actor: User | None, *, paused: bool = True) -> None:
    """No task goes out while it is paused. Those that are out can still be answered."""
    job = lock_job(poll)
    if job.paused != paused:
        job.paused = paused
        job.save(update_fields=["paused"])
        log(poll, actor, "paused" if paused else "resumed")


@transaction.atomic
def adjust_job(poll: Poll, actor: User | None, settings: Mapping[str, Any]) -> None:
    """Changes those of the given settings that are ADJUSTABLE, in any state."""
    job = lock_job(poll)
    poll.refresh_from_db(fields=["setup"])
    setup = checked_setup(poll, poll.setup | {name: settings[name] for name in ADJUSTABLE if name in settings})
    if not (changed := [name for name in ADJUSTABLE if setup[name] != poll.setup[name]]):
        return
    poll.setup = setup
    poll.save(update_fields=["setup"])
    job.planned_from = -1  # so that the sweep looks at it again
    if "close_when_settled" in changed:
        job.closed_itself = False
    job.save(update_fields=["planned_from", "closed_itself"])
    log_changes(poll, actor, changed)


def pause_worker(poll: Poll, actor: User | None, number: int) -> Worker:
    """They get no new task, and their judgments still count."""
    return _change_worker(poll, actor, number, "paused", paused=True)


def exclude_worker(poll: Poll, actor: User | None, number: int) -> Worker:
    """They get no new task, and their judgments leave the estimate. They stay on the approve and bonus lists."""
    return _change_worker(poll, actor, number, "excluded", excluded=True)


def restore_worker(poll: Poll, actor: User | None, number: int) -> Worker:
    """Ends a pause or an exclusion."""
    return _change_worker(poll, actor, number, "restored", paused=False, excluded=False)


def mark_automated(poll: Poll, actor: User | None, number: int) -> Worker:
    """Their judgments leave the estimate, and are compared with the humans' instead."""
    return _change_worker(poll, actor, number, "automated", automated=True)


def mark_human(poll: Poll, actor: User | None, number: int) -> Worker:
    """Their judgments count again, unless they are excluded."""
    return _change_worker(poll, actor, number, "human", automated=False)


WORKER_STEPS: dict[str, Callable[[Poll, User | None, int], Worker]] = {
    "pause": pause_worker,
    "exclude": exclude_worker,
    "restore": restore_worker,
    "automated": mark_automated,
    "human": mark_human,
}


def _change_worker(poll: Poll, actor: User | None, number: int, step: str, **changes: bool) -> Worker:
    workers = job_of(poll).workers
    if (worker := workers.filter(number=number).first() if number <= MAX_WORKERS else None) is None:
        raise Missing("unknown_worker", _("This job has no such worker."))
    read_at, layouts = poll.box.rebuilt_at, [] if changes.keys() == {"paused"} else kind_of(poll).layouts_of(poll)
    with transaction.atomic():
        lock_job(poll)
        counted_as = workers.values_list("excluded", "automated").get(pk=worker.pk)
        if workers.filter(pk=worker.pk).exclude(**changes).update(**changes):
            log(poll, actor, "worker", case=step, worker=number)
        worker = workers.get(pk=worker.pk)
        if (worker.excluded, worker.automated) != counted_as:
            _count_again(poll, actor, layouts if poll.box.rebuilt_at == read_at else [])
    return worker


def _count_again(poll: Poll, actor: User | None, layouts: list[QuestionLayout]) -> None:
    """A closed box is final, so it is reopened and closed in this one transaction. The history shows that."""
    closed = poll.state == State.CLOSED
    if is_erased(poll):
        raise Conflict("erased", _("This job’s personal data has been erased, so its result can no longer change."))
    if closed:
        open_poll(poll, actor)
    kind_of(poll).lay_out(poll, layouts)
    if closed:
        close_poll(poll, actor)
