"""The sweeps that every kind of poll needs: opening and closing on time, and chores that were left."""

import polls.core.erasure  # noqa: F401 - a worker must know its chore
from polls.core.schedule import due_polls, keep_schedule, mail_to_organisers, tell_organisers
from polls.models import Poll
from tallying.models import Box, State
from workqueue.chores import left_chores, resume_chores
from workqueue.lanes import Lane
from workqueue.outbox import has_due
from workqueue.sweeps import alarm, sweep

sweep(Lane.QUICK, when=lambda: due_polls().exists(), every=0.5)(keep_schedule)
alarm(Poll.objects.all(), "opens_at")
alarm(Box.objects.filter(state=State.OPEN), "closes_at")
sweep(Lane.MAIL, when=lambda: has_due(mail_to_organisers()))(tell_organisers)
sweep(Lane.SLOW, when=lambda: left_chores().exists())(resume_chores)
