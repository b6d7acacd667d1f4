"""The sweeps that recount."""

from tallying.recount.stale import due_results, recount
from workqueue.lanes import Lane
from workqueue.sweeps import sweep


@sweep(Lane.QUICK, when=lambda: bool(due_results(Lane.QUICK)))
def recount_quick() -> None:
    recount_lane(Lane.QUICK)


@sweep(Lane.SLOW, when=lambda: bool(due_results(Lane.SLOW)))
def recount_slow() -> None:
    recount_lane(Lane.SLOW)


@sweep(Lane.HEAVY, when=lambda: bool(due_results(Lane.HEAVY)))
def recount_heavy() -> None:
    recount_lane(Lane.HEAVY)


def recount_lane(lane: str) -> None:
    """One count for each stale result. What goes stale meanwhile waits for the next turn, behind the others."""
    for result_id in due_results(lane):
        recount(result_id)
