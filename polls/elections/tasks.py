"""The sweeps that run an election: its mail and its record."""

from polls.elections.admission.by_email import mail_links
from polls.elections.countbacks import due_countbacks, make_due_countbacks
from polls.elections.mail.delivery import deliver_waiting
from polls.elections.mail.samples import deliver_samples
from polls.elections.records import due_records, publish_due_records
from polls.elections.roll.holding import abandoned_holds, release_abandoned_rolls
from polls.models.admission import Application
from polls.models.roll import Mail, SampleMail
from workqueue.lanes import Lane
from workqueue.outbox import has_due
from workqueue.sweeps import sweep

sweep(Lane.MAIL, when=lambda: has_due(Application.objects.all()))(mail_links)
sweep(Lane.MAIL, when=lambda: has_due(Mail.objects.all(), for_roll=True))(deliver_waiting)
sweep(Lane.MAIL, when=lambda: has_due(SampleMail.objects.all()), every=1)(deliver_samples)
sweep(Lane.SLOW, when=lambda: bool(due_records()), every=1)(publish_due_records)
sweep(Lane.SLOW, when=lambda: abandoned_holds().exists(), every=1)(release_abandoned_rolls)
sweep(Lane.SLOW, when=lambda: due_countbacks().exists(), every=1)(make_due_countbacks)
