"""The SQL of a task and its answer, by hand: the ORM would spend most of their time building it, under the lock."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import Any

from polls.crowd.catalogue import Pick
from polls.models import Option, Question
from polls.models.crowd import Assignment, Job, Worker
from tallying.box.rows import marks_for, run, select, select_both

_HELD = "FROM polls_assignment WHERE job_id = %s AND stage = 'held'"
_NEW_PROPOSALS = """
    SELECT id, question, shown FROM polls_proposal
    WHERE job_id = %s AND signature NOT IN (SELECT signature FROM polls_assignment WHERE worker_id = %s)
    ORDER BY abandoned DESC, id LIMIT %s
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


def stages_by_signature(worker: Worker) -> dict[str, str]:
    return dict(run("SELECT signature, stage FROM polls_assignment WHERE worker_id = %s", worker.pk))


def stages_of_answers(worker: Worker) -> dict[str, str]:
    """By the id of each task that is paid for, the latest answer last."""
    return dict(run(_ANSWERS, worker.pk))


def count_held(job: Job, lease_start: datetime) -> tuple[int, int]:
    """How many tasks are held, and how many of those since before that moment."""
    ((held, lapsed),) = run(
        f"SELECT COUNT(*), COUNT(CASE WHEN held_since <= %s THEN 1 END) {_HELD}", lease_start, job.pk
    )
    return held, lapsed


def new_proposals(worker: Worker, most: int) -> dict[int, Pick]:
    """By id, the first of those that this worker has not had."""
    rows = run(_NEW_PROPOSALS, worker.job_id, worker.pk, most)
    return {pk: Pick.shuffled(question, json.loads(shown)) for pk, question, shown in rows}


def delete_proposal(pk: int) -> None:
    run("DELETE FROM polls_proposal WHERE id = %s", pk)


def questions_at(poll_id: str, positions: Collection[int]) -> dict[int, Question]:
    found = select(Question, f"WHERE poll_id = %s AND position IN ({marks_for(positions)})", poll_id, *positions)
    return {question.position: question for question in found}


def options_at(question: Question, positions: Collection[int]) -> dict[int, Option]:
    found = select(Option, f"WHERE question_id = %s AND position IN ({marks_for(positions)})", question.pk, *positions)
    return {option.position: option for option in found}


def _first(rows: list[Any]) -> Any:
    return rows[0] if rows else None
