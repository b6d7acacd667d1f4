"""The SQL of a task and its answer, by hand: the ORM would spend most of their time building it, under the lock."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from polls.models import Option, Poll, Question
from polls.models.crowd import Assignment, Job, Worker
from polls.models.suggestion import Suggestion
from tallying.box.rows import marks_for, rows_changed, run, select, select_both

_COUNT_HELD = """
    SELECT COUNT(CASE WHEN held_since > %s AND NOT automated THEN 1 END), COUNT(CASE WHEN held_since <= %s THEN 1 END)
    FROM polls_assignment JOIN polls_worker ON polls_worker.id = worker_id
    WHERE polls_assignment.job_id = %s AND stage = 'held'
"""
_ANSWERS = """
    SELECT id, stage FROM polls_assignment WHERE worker_id = %s AND stage IN ('answered', 'late') ORDER BY answered_at
"""


def job_with_id(poll_id: str) -> Job | None:
    return _first(select(Job, "WHERE poll_id = %s", poll_id))


def worker_named(job: Job, external_id: str) -> Worker | None:
    if worker := _first(select(Worker, "WHERE job_id = %s AND external_id = %s", job.pk, external_id)):
        worker.job = job
    return worker


def worker_with_digest(poll_id: str, code_digest: str) -> Worker | None:
    clauses = "JOIN polls_job ON poll_id = job_id WHERE job_id = %s AND code_digest = %s"
    if not (found := select_both(Worker, Job, clauses, poll_id, code_digest)):
        return None
    worker, worker.job = found
    return worker


def assignment_with_id(worker: Worker, assignment_id: str) -> Assignment | None:
    return _first(select(Assignment, "WHERE id = %s AND worker_id = %s", assignment_id, worker.pk))


def oldest_held(worker: Worker) -> Assignment | None:
    return _first(select(Assignment, "WHERE worker_id = %s AND stage = 'held' ORDER BY given_at LIMIT 1", worker.pk))


def tasks_had(workers: Collection[int]) -> dict[int, dict[str, str]]:
    """By the id of each worker, the stages of their tasks by signature."""
    had: dict[int, dict[str, str]] = {worker: {} for worker in workers}
    query = f"SELECT worker_id, signature, stage FROM polls_assignment WHERE worker_id IN ({marks_for(had)})"
    for worker, signature, stage in run(query, *had):
        had[worker][signature] = stage
    return had


def stages_of_answers(worker: Worker) -> dict[str, str]:
    """By the id of each task that is paid for, the latest answer last."""
    return dict(run(_ANSWERS, worker.pk))


def count_held(job: Job, lease_start: datetime) -> tuple[int, int]:
    """How many tasks humans hold since after that moment, and how many anybody holds since before."""
    return run(_COUNT_HELD, lease_start, lease_start, job.pk)[0]


def stock_of(job: Job) -> dict[int, str]:
    """The signatures of its proposals by their ids, in the order in which they go out."""
    return dict(run("SELECT id, signature FROM polls_proposal WHERE job_id = %s ORDER BY abandoned DESC, id", job.pk))


def delete_proposals(ids: Collection[int]) -> None:
    if ids:
        rows_changed(f"DELETE FROM polls_proposal WHERE id IN ({marks_for(ids)})", *ids)


def questions_at(poll_id: str, positions: Collection[int]) -> dict[int, Question]:
    found = select(Question, f"WHERE poll_id = %s AND position IN ({marks_for(positions)})", poll_id, *positions)
    return {question.position: question for question in found}


def real_questions(poll: Poll, most: int) -> list[Question]:
    """The first of those that are not gold."""
    found = select(Question, "WHERE poll_id = %s AND gold = '[]' ORDER BY position LIMIT %s", poll.pk, most)
    for question in found:
        question.poll = poll
    return found


def suggestions_of(worker: Worker) -> list[Suggestion]:
    return select(Suggestion, "WHERE poll_id = %s AND author = %s ORDER BY number", worker.job_id, worker.external_id)


def options_at(question: Question, positions: Collection[int]) -> dict[int, Option]:
    found = select(Option, f"WHERE question_id = %s AND position IN ({marks_for(positions)})", question.pk, *positions)
    return {option.position: option for option in found}


def _first(rows: list[Any]) -> Any:
    return rows[0] if rows else None
