"""Whose work a worker does next, and which long work has a place to go on in."""

import os
import threading
import time
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any

from workqueue.apart import SHORT_WORK, Pace, Watch
from workqueue.attempts import Attempt, Need

# Of the machine, for live work. Two lanes count, each by itself and in forks, so the sum stays under a third.
LIVE_SHARE = 1 / 16
# Forks of one worker, for each need.
PLACES = 3
# Work that has never run longer may take the place of work that has run twice as long as it has.
FEW_SECONDS = 5.0
# After this long the lane's other sweeps have their turn, and what has become due meanwhile is seen.
TURN_SECONDS = 0.5
LEAST_SECONDS = 0.01

Work = Attempt[Any]


class Turns:
    """What it remembers matters only while work waits, so a worker that has none may forget it."""

    def __init__(self, *, forks: bool) -> None:
        self.forks = forks
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        share = min(LIVE_SHARE * cores, 1)
        self.short_pace, self.long_pace = Pace(share), Pace(share)
        self.placed: list[Watch] = []  # oldest first
        self.served_at: dict[Hashable, float] = {}
        self.last_owner: Hashable = None
        self.put_aside_after: dict[Hashable, float] = {}
        self.started = time.monotonic()
        self.is_at_work = False

    def take(self, due: Iterable[Work]) -> None:
        waiting, ends = list(due), time.monotonic() + TURN_SECONDS
        while time.monotonic() < ends and (work := self.next_of(waiting)):
            waiting.remove(work)
            self._make(work)

    def next_of(self, waiting: list[Work]) -> Work | None:
        """Of each owner's first work for each need, that which may start and comes first in `_order`."""
        self.placed = [watch for watch in self.placed if not (watch.is_over or watch.was_put_aside)]
        apart = {watch.attempt.lease.name for watch in self.placed}  # even if a starved one's lease has run out
        firsts: dict[Hashable, Work] = {}
        for work in waiting:
            if (work.need, work.owner) not in firsts and work.lease.name not in apart and self._may_start(work):
                firsts[work.need, work.owner] = work
        return min(firsts.values(), key=self._order, default=None)

    def _order(self, work: Work) -> tuple[bool, bool, float]:
        """Not the same owner twice running; then what is final; then who has waited longest for the likely cost."""
        waited = time.monotonic() - self.served_at.get(work.owner, self.started - FEW_SECONDS)
        cost = min(max(self._cost_of(work), LEAST_SECONDS), SHORT_WORK)
        return work.owner == self.last_owner, work.need != Need.FINAL, -waited / cost

    def _cost_of(self, work: Work) -> float:
        return max(work.last_seconds, self.put_aside_after.get(work.lease.name, 0))

    def _may_start(self, work: Work) -> bool:
        if work.need == Need.LIVE and self.short_pace.is_ahead:
            return False
        is_long = self._cost_of(work) >= SHORT_WORK
        return not is_long or len(self._rivals_of(work)) < PLACES or self._yielding_to(work) is not None

    def _make(self, work: Work) -> None:
        find_place = partial(self._find_place, work) if self.forks and work.goes_apart else None
        watch = Watch(work, find_place, self.long_pace)
        try:
            self.is_at_work = True
            watch.make()
        finally:
            self.is_at_work = False
        self.last_owner, self.served_at[work.owner] = work.owner, time.monotonic()
        if watch.was_put_aside:
            self._remember(watch)
        elif watch.fork:
            self.placed.append(watch)
        else:
            self.put_aside_after.pop(work.lease.name, None)
            if work.need == Need.LIVE:
                self.short_pace.charge(watch.spent)

    def _find_place(self, work: Work) -> bool:
        if len(self._rivals_of(work)) < PLACES:
            return True
        if yielding := self._yielding_to(work):
            yielding.put_aside()
            self._remember(yielding)
        return yielding is not None

    def _remember(self, watch: Watch) -> None:
        self.put_aside_after[watch.attempt.lease.name] = max(watch.spent, self._cost_of(watch.attempt), SHORT_WORK)

    def _rivals_of(self, work: Work) -> list[Watch]:
        return [watch for watch in self.placed if watch.attempt.need == work.need and not watch.is_over]

    def _yielding_to(self, work: Work) -> Watch | None:
        """The oldest never yields, so that long work ends at last, however much else keeps coming."""
        rivals, cost = self._rivals_of(work), max(self._cost_of(work), SHORT_WORK)
        places = Counter(watch.attempt.owner for watch in rivals)
        for watch in rivals[1:]:
            lead = places[watch.attempt.owner] - places[work.owner]
            is_much_longer = cost < FEW_SECONDS and watch.spent > 2 * cost
            if lead > 1 or (is_much_longer and (lead == 1 or watch.attempt.owner == work.owner)):
                return watch
        return None


_turns: Turns | None = None


def share_the_worker(*, forks: bool) -> None:
    """Called once in a worker's process. Elsewhere `take_turns` simply makes every attempt."""
    global _turns
    _turns = Turns(forks=forks)


def take_turns(due: Iterable[Work]) -> None:
    """Makes some of these attempts, each owner's in the order given. The sweep finds the others again.

    Attempts that another one asks for are all made at once, as a part of it.
    """
    if _turns and not _turns.is_at_work and threading.current_thread() is threading.main_thread():
        _turns.take(due)
    else:
        for work in due:
            work.make()
