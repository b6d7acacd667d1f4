"""The sweep that finishes the chores of a process that died."""

from workqueue.chores import resume_chores
from workqueue.lanes import Lane
from workqueue.sweeps import sweep

sweep(Lane.SLOW, every=1)(resume_chores)
