"""A worker's answer to a task. Its ballot is stored under a key made from the task, so a retry cannot double it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.credentials import digest
from accounts.refusals import Conflict, Invalid
from polls.core.kind import Cast
from polls.core.receipts import checked_receipt
from polls.core.voting import refusals_of_the_box
from polls.crowd.assignments import answers_of, assignment_of, has_room, release_lapsed
from polls.crowd.catalogue import catalogue_of
from polls.crowd.display import outline_of
from polls.crowd.job import lock_job
from polls.crowd.verdicts import Verdict, read_reason, read_verdicts
from polls.crowd.workers import worker_with
from polls.models import Poll
from polls.models.crowd import Assignment, Job, Stage, Worker
from tallying import box
from tallying.box import rows
from tallying.box.groups import write_together
from tallying.box.packing import CRITERION, pack
from tallying.engine import Ballot
from tallying.models import State


class TooLate(Conflict):
    """The answer is not counted. It is kept, and paid."""


class _Judgment(NamedTuple):
    packed: bytes
    verdicts: Sequence[Verdict]
    reason: str


def take_judgment(poll: Poll, code: str | None, body: Mapping[str, Any]) -> Cast:
    worker, assignment_id = worker_with(poll, code), body.get("assignment")
    if not isinstance(assignment_id, str):
        raise Invalid("assignment_needed", _("“assignment” must be the id of the task that this answers."))
    assignment = assignment_of(worker, assignment_id)
    receipt = checked_receipt(body.get("receipt") or digest(f"{code} {assignment.pk}")[:32])
    return Cast(answer(worker, assignment, body), receipt, _key_of(assignment))


@refusals_of_the_box()
def answer(worker: Worker, assignment: Assignment, body: Mapping[str, Any]) -> box.Stored:
    """A task that went out before the job ended can be answered until it has closed. Raises TooLate after that."""
    poll = worker.job.poll
    verdicts = read_verdicts(poll, outline_of(poll, assignment), body.get("answers"))
    judgment = _Judgment(_packed(poll, assignment, verdicts), verdicts, read_reason(poll, body.get("reason")))
    stored = _store_first(worker, assignment, judgment) if assignment.stage == Stage.HELD else None
    stored = stored or write_together(poll.box_id, partial(_store, worker, assignment.pk, judgment))
    if stored is None:
        raise TooLate("closed" if poll.state == State.CLOSED else "lapsed", too_late_notice())
    return stored


def too_late_notice() -> str:
    return _("Your last answer came too late to be counted. You are paid for it like any other.")


@transaction.atomic
def undo(worker: Worker, assignment_id: str) -> Assignment:
    """Takes the answer out of the count. The worker holds the task again, on a new lease."""
    poll = worker.job.poll
    lock_job(poll)
    assignment = assignment_of(worker, assignment_id)
    if assignment.stage == Stage.HELD:
        return assignment
    if assignment.stage != Stage.ANSWERED:
        raise Conflict("not_answered", _("This task has no answer to undo."))
    if not poll.allow_changes:
        raise Conflict("changes_not_allowed", _("This job does not allow changing an answer."))
    try:
        box.retract(poll.box, _key_of(assignment))
    except box.BoxClosedError:
        raise _answers_stand() from None
    assignment.stage, assignment.held_since, assignment.answered_at = Stage.HELD, timezone.now(), None
    assignment.save()
    return assignment


def _packed(poll: Poll, assignment: Assignment, verdicts: Sequence[Verdict]) -> bytes:
    """A gold task's right ranking is that under the first criterion, and need not hold under the others."""
    counted = verdicts[:1] if assignment.question in catalogue_of(poll).gold else verdicts
    return pack(
        {
            assignment.question + criterion * CRITERION: Ballot(verdict.tiers, shown=assignment.shown)
            for criterion, verdict in enumerate(counted)
        }
    )


def _store_first(worker: Worker, held: Assignment, judgment: _Judgment) -> box.Stored | None:
    """The usual case, as cheaply as a cast. None if the task or the job has changed since, and nothing was stored."""
    held_since = held.held_since

    def admit() -> bool:
        fields = _note_answer(held, Stage.ANSWERED, judgment)
        return rows.update(held, fields, only_if={"stage": Stage.HELD, "held_since": held_since})

    try:
        stored = _cast(worker, held, judgment, admit=admit, may_change=False)
    except (box.NotAdmittedError, box.UnchangeableError, box.BoxClosedError):
        return None
    return stored if stored is box.Stored.NEW else None


def _store(worker: Worker, assignment_id: str, judgment: _Judgment) -> box.Stored | None:
    """None if the answer is only kept."""
    poll = worker.job.poll
    box.lock_box(poll.box)
    assignment = assignment_of(worker, assignment_id)
    if not _admit(worker.job, worker, assignment):
        rows.update(assignment, _note_answer(assignment, Stage.LATE, judgment))
        return None
    stored = _cast(worker, assignment, judgment, may_change=poll.allow_changes)
    if poll.allow_changes or stored is box.Stored.NEW:
        rows.update(assignment, _note_answer(assignment, Stage.ANSWERED, judgment))
    return stored


def _cast(worker: Worker, assignment: Assignment, judgment: _Judgment, **rules: Any) -> box.Stored:
    own_box, key = worker.job.poll.box, _key_of(assignment)
    return box.cast(own_box, key, judgment.packed, voter=worker.external_id, overdue=True, **rules)


def _admit(job: Job, worker: Worker, assignment: Assignment) -> bool:
    """Whether the answer can be counted. One that comes after its lease still is, if the limits have room for it."""
    is_closed = job.poll.state == State.CLOSED
    if assignment.stage == Stage.SKIPPED:
        raise Conflict("skipped", _("You have skipped this task."))
    if assignment.stage == Stage.ANSWERED and is_closed:
        raise _answers_stand()
    if assignment.stage != Stage.LAPSED:
        return assignment.stage != Stage.LATE and not is_closed
    # Or a worker could let tasks lapse, take more, and be paid for them all.
    if answers_of(worker).paid >= job.poll.setup["tasks_per_worker"]:
        raise Conflict("lapsed", _("This task was held too long, and you have done your share of tasks since."))
    out = release_lapsed(job)
    if is_closed or not has_room(worker, list(worker.assignments.values_list("stage", flat=True)), out):
        return False
    if waiting := job.proposals.filter(abandoned=True, signature=assignment.signature).first():
        waiting.delete()
    return True


def _note_answer(assignment: Assignment, stage: Stage, judgment: _Judgment) -> list[str]:
    """Returns the fields that are to be stored."""
    fields, verdicts = ["ranking", "further_rankings", "both_bad", "reason"], judgment.verdicts
    assignment.ranking, *assignment.further_rankings = (verdict.tiers for verdict in verdicts)
    assignment.both_bad = [criterion for criterion, verdict in enumerate(verdicts) if verdict.both_bad]
    assignment.reason = judgment.reason
    if assignment.stage != stage:
        assignment.stage, assignment.answered_at = stage, timezone.now()
        assignment.seconds += (assignment.answered_at - assignment.held_since).total_seconds()
        fields += ["stage", "answered_at", "seconds"]
    return fields


def _answers_stand() -> Conflict:
    return Conflict("closed", _("This job has ended, so its answers stand."))


def _key_of(assignment: Assignment) -> str:
    return digest(f"judgment {assignment.pk}")
