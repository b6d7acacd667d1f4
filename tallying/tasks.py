"""The sweeps that recount."""

from tallying.recount.stale import due_recounts, due_results
from workqueue.lanes import Lane
from workqueue.sweeps import sweep
from workqueue.turns import take_turns


@sweep(Lane.QUICK, when=lambda: due_results(Lane.QUICK).exists())
def recount_quick() -> None:
    recount_lane(Lane.QUICK)


@sweep(Lane.SLOW, when=lambda: due_results(Lane.SLOW).exists())
def recount_slow() -> None:
    recount_lane(Lane.SLOW)


def recount_lane(lane: str) -> None:
    take_turns(due_recounts(lane))
