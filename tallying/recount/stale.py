"""Brings stale results up to date. The database is the record of pending work; the broker only wakes workers."""

import json
import math
import time
from datetime import timedelta
from typing import Any

from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone

from tallying.models import CHANCES_RESULT, MIN_SECRET_BALLOTS, QUICK_RESULT, Box, BoxKey, Result, State
from tallying.recount.counts import count_result
from wording import Message
from workqueue.attempts import Attempt, Need
from workqueue.lanes import Lane
from workqueue.leases import RESTING, failed, unleased
from workqueue.turns import LEAST_SECONDS

# A live result rests after each count, in proportion to what that cost, so a busy poll makes few counts and commits.
REST_PER_SECOND = 4
SHORTEST_QUICK_REST, SHORTEST_REST, LONGEST_REST = 0.4, 1.5, 5.0
# People count as voting until no box has changed for so many seconds.
LULL = 3.0


def stale_results() -> QuerySet[Result]:
    unsealed = Q(box__secret=False) | Q(box__state=State.CLOSED, box__ballots__gte=MIN_SECRET_BALLOTS)
    return Result.objects.filter(unsealed, revision__lt=F("box__revision"))


def due_results(lane: str) -> QuerySet[Result]:
    """A lane's stale results that nobody holds. A final count waits for no rest."""
    # Apart, so that old polls cost an entry of an index each, and none of their rows is read.
    stale = Result.objects.filter(pk__in=_countable().filter(lane=lane).values("pk"))
    return stale.filter(unleased() | (RESTING & Q(box__state=State.CLOSED)))


def due_recounts(lane: str) -> list["Recount"]:
    """First those that have waited longest for what they cost, so a small poll passes a large one but not for ever."""
    now = timezone.now()

    def claim_of(result: Result) -> float:
        waited = (now - result.counted_at).total_seconds() if result.counted_at else math.inf
        return waited / max(result.seconds, LEAST_SECONDS)

    return [Recount(result) for result in sorted(_without_bodies(due_results(lane)), key=claim_of, reverse=True)]


def recount(result_id: int) -> bool:
    """Counts a result if it is stale and free, and returns whether it tried. The lease turns a burst into one count."""
    result = _without_bodies(_countable()).filter(pk=result_id).first()
    return result is not None and Recount(result).make()


def _countable() -> QuerySet[Result]:
    """A closed secret box keeps its key until all its ballots are unsealed."""
    return stale_results().exclude(box__in=BoxKey.objects.values("box"))


def _without_bodies(results: QuerySet[Result]) -> QuerySet[Result]:
    return results.select_related("box").defer("body", "totals")


class Recount(Attempt[Result]):
    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.box = result.box
        self.owner, self.need, self.last_seconds = self.box.owner, _need_of(result), result.seconds
        self._revisions: int | None = None
        self._changed_at = -math.inf

    def make(self, **unchanged: Any) -> bool:
        return super().make(ends_rest=True, revision=self.row.revision, **unchanged)

    def run(self) -> None:
        result = Result.objects.select_related("box__layout").filter(pk=self.row.pk).first()
        if result is None:
            return
        self.box = result.box  # with the ballots that came while it waited for its turn
        counted, totals = count_result(result, self.box)
        body = json.dumps(counted, allow_nan=False, separators=(",", ":"))
        self._store(error="", reason=None, body=body, totals=totals)

    def give_up(self, reason: Message) -> None:
        self._store(**failed(reason), body="", totals=None)

    def is_wanted(self) -> bool:
        """Closing, reopening and a change of layout each ask for a count from nothing."""
        return Box.objects.filter(pk=self.box.pk, rebuilt_at=self.row.box.rebuilt_at).exists()

    def gives_way(self) -> bool:
        """While people vote, in any poll."""
        revisions = Box.objects.filter(state=State.OPEN).aggregate(sum=Sum("revision", default=0))["sum"]
        if self._revisions not in (None, revisions):
            self._changed_at = time.monotonic()
        self._revisions = revisions
        return time.monotonic() < self._changed_at + LULL

    def _store(self, **fields: Any) -> None:
        seconds = self.seconds
        fields |= {"revision": self.box.revision, "counted_at": timezone.now(), "seconds": seconds}
        self.lease.finish(rest=self._rest_after(seconds), **fields)

    def _rest_after(self, seconds: float) -> timedelta | None:
        if self.box.state != State.OPEN or not self.box.ballots:
            return None
        shortest = SHORTEST_QUICK_REST if self.row.lane == Lane.QUICK else SHORTEST_REST
        return timedelta(seconds=min(max(REST_PER_SECOND * seconds, shortest), LONGEST_REST))


def _need_of(result: Result) -> Need:
    if result.box.state != State.CLOSED:
        return Need.LIVE
    if result.name in (QUICK_RESULT, CHANCES_RESULT):
        return Need.FINAL if result.name == QUICK_RESULT else Need.AWAITED
    is_official = any(result.name in question["methods"][:1] for question in result.box.layout.questions)
    return Need.FINAL if is_official else Need.AWAITED
