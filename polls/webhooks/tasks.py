"""The sweeps that deliver webhooks, and that trim their log."""

from polls.webhooks.delivery import due_deliveries, forget_old_deliveries, old_deliveries, start_deliveries
from workqueue.lanes import Lane
from workqueue.sweeps import sweep

sweep(Lane.MAIL, when=lambda: due_deliveries().exists(), every=1)(start_deliveries)
sweep(Lane.MAIL, when=lambda: old_deliveries().exists(), every=3600)(forget_old_deliveries)
