"""The sweep that runs crowd jobs."""

from polls.jobs.upkeep import tend_jobs
from tallying.models import Lane
from tallying.sweeps import sweep


@sweep(Lane.SLOW, every=0.5)
def plan_and_settle() -> None:
    tend_jobs()
