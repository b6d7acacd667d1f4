"""The sweep that counts what-ifs. It keeps to the heavy lane, so that none delays an ordinary poll's result."""

from polls.budgets.what_ifs import count_what_if, waiting_what_ifs
from workqueue.lanes import Lane
from workqueue.sweeps import sweep


@sweep(Lane.HEAVY, when=lambda: bool(waiting_what_ifs()))
def count_what_ifs() -> None:
    for number in waiting_what_ifs():
        count_what_if(number)
