"""The sweep that counts what-ifs."""

from polls.budgets.what_ifs import count_what_ifs, waiting_what_ifs
from workqueue.lanes import Lane
from workqueue.sweeps import sweep

sweep(Lane.SLOW, when=lambda: waiting_what_ifs().exists())(count_what_ifs)
