"""Every judgment that counts in a job, whether a worker gave it here or it came from a file."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from accounts.refusals import Conflict
from polls.models.crowd import Assignment, Job, Stage
from tallying.box.snapshot import read_imported
from tallying.engine import Ballot, Profile
from tallying.formats.streaming import BATCH
from workqueue.pieces import in_batches

# One line of a file can stand for billions of judgments, and each would be written out.
MAX_IMPORTED_PAIRS = 3_000_000


class Judgment(NamedTuple):
    """Its question and items are positions. An imported one has no time, and may have no order shown."""

    id: str
    worker: str
    question: int
    items: list[int]  # in the order shown, if `placed`
    ranking: list[list[int]]
    answered_at: datetime | None = None
    seconds: float | None = None
    placed: bool = True
    both_bad: bool = False
    reason: str = ""


def judgments_of(job: Job, criterion: str = "") -> Iterator[Judgment]:
    """Under the first criterion, unless another is named. Imported judgments are under the first alone."""
    number = job.poll.setup["criteria"].index(criterion) if criterion else 0
    return _answered(job, number) if number else chain(_imported(job), _answered(job, number))


def _answered(job: Job, criterion: int) -> Iterator[Judgment]:
    """Not `iterator()`, whose open cursor can keep SQLite's writers waiting."""
    rows = Assignment.objects.filter(stage=Stage.ANSWERED).order_by("answered_at", "pk")
    fields = ("pk", "worker__external_id", "question", "shown", "answered_at", "seconds", "reason", "both_bad")
    # Only here by job, or SQLite would go through all the job's rows for each batch.
    ids = list(rows.filter(job=job).values_list("pk", flat=True))
    for some in in_batches(ids, BATCH):
        batch = rows.filter(pk__in=some).values_list(*fields, "ranking", "further_rankings")
        for pk, worker, question, shown, at, seconds, reason, both_bad, first, further in batch:
            ranking = [first, *further][criterion]
            yield Judgment(
                pk, worker, question, shown, ranking, at, seconds, both_bad=criterion in both_bad, reason=reason
            )


def _imported(job: Job) -> Iterator[Judgment]:
    profiles, numbers = read_imported(job.poll.box), count(1)
    if sum(map(_pairs_in, profiles)) > MAX_IMPORTED_PAIRS:
        message = _("The imported judgments compare more than %s pairs. Download them from the Export tab.")
        raise Conflict("cannot_export", message % f"{MAX_IMPORTED_PAIRS:,}")
    for question, profile in enumerate(profiles):
        for ballot, unplaced in zip(profile, profile.unplaced.tolist(), strict=True):
            items, ranking = _spelled_out(ballot, profile)
            placed = ballot.shown is not None and not unplaced
            for _copy in range(ballot.count):
                yield Judgment(f"imported-{next(numbers)}", ballot.voter, question, items, ranking, placed=placed)


def _pairs_in(profile: Profile) -> float:
    sizes = np.where(profile.subset, profile.lengths, len(profile.options)).astype(float)
    return float(profile.counts @ np.maximum(sizes * (sizes - 1) / 2, 1))


def _spelled_out(ballot: Ballot, profile: Profile) -> tuple[list[int], list[list[int]]]:
    """As in the estimate, what a ballot leaves out shares the last place, unless it ranks nothing."""
    items = list(range(len(profile.options)) if ballot.shown is None else ballot.shown)
    ranking = list(map(list, ballot.tiers))
    rest = sorted(set(items).difference(*ranking))
    return items, [*ranking, rest] if ranking and rest else ranking
