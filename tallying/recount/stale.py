"""Brings stale results up to date. The database is the record of pending work; the broker only wakes workers."""

import json
import time
from datetime import timedelta
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from tallying.models import MIN_SECRET_BALLOTS, Result, State
from tallying.recount.counts import count_result
from wording import Message
from workqueue.attempts import Attempt
from workqueue.lanes import Lane
from workqueue.leases import RESTING, failed, unleased

# A count that takes longer moves to the heavy lane, so that one huge poll cannot starve the small ones.
HEAVY_SECONDS = 3
# A live result rests after each count, in proportion to what that cost, so a busy poll makes few counts and commits.
REST_PER_SECOND = 6
SHORTEST_QUICK_REST, SHORTEST_REST, LONGEST_REST = 0.4, 1.5, 5.0


def stale_results() -> QuerySet[Result]:
    unsealed = Q(box__secret=False) | Q(box__state=State.CLOSED, box__ballots__gte=MIN_SECRET_BALLOTS)
    return Result.objects.filter(unsealed, revision__lt=F("box__revision"))


def due_results(lane: str) -> QuerySet[Result, int]:
    """The ids of a lane's stale results that nobody holds, longest waiting first. A final count waits for no rest."""
    due = stale_results().filter(unleased() | (RESTING & Q(box__state=State.CLOSED)), lane=lane)
    return due.order_by(F("counted_at").asc(nulls_first=True)).values_list("pk", flat=True)[:200]


def recount(result_id: int) -> bool:
    """Counts a result if it is stale and free, and returns whether it tried. The lease turns a burst into one count."""
    result = stale_results().select_related("box__layout").filter(pk=result_id).first()
    return result is not None and Recount(result).make(ends_rest=True, revision=result.revision)


class Recount(Attempt[Result]):
    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.started = time.process_time()

    def run(self) -> None:
        counted, totals = count_result(self.row, self.row.box)
        body = json.dumps(counted, allow_nan=False, separators=(",", ":"))
        self._store(error="", reason=None, body=body, totals=totals)

    def give_up(self, reason: Message) -> None:
        self._store(**failed(reason), body="", totals=None)

    def _store(self, **fields: Any) -> None:
        seconds, lane = time.process_time() - self.started, self.row.lane
        if lane != Lane.QUICK:
            lane = Lane.HEAVY if seconds > HEAVY_SECONDS else Lane.SLOW
        fields |= {"revision": self.row.box.revision, "counted_at": timezone.now(), "seconds": seconds, "lane": lane}
        self.lease.finish(rest=self._rest_after(seconds), **fields)

    def _rest_after(self, seconds: float) -> timedelta | None:
        box = self.row.box
        if box.state != State.OPEN or not box.ballots:
            return None
        shortest = SHORTEST_QUICK_REST if self.row.lane == Lane.QUICK else SHORTEST_REST
        return timedelta(seconds=min(max(REST_PER_SECOND * seconds, shortest), LONGEST_REST))
