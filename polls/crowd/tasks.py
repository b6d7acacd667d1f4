"""The sweeps that run crowd jobs, and delete the media that none shows any more."""

from polls.crowd.media.storage import delete_unwanted_media, unwanted_media
from polls.crowd.upkeep import due_jobs, tend_jobs
from workqueue.lanes import Lane
from workqueue.sweeps import sweep

sweep(Lane.SLOW, when=lambda: due_jobs().exists(), every=0.5)(tend_jobs)
sweep(Lane.HEAVY, when=lambda: unwanted_media().exists(), every=5)(delete_unwanted_media)
