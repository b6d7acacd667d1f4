"""A poll of any kind may be counted by the crowd method, so these apply to them all."""

from django.dispatch import receiver
from django.utils.translation import gettext as _

from accounts.refusals import Conflict
from polls.core import events
from polls.crowd.media.storage import erase_media
from polls.models import Option, Poll
from polls.models.crowd import Assignment, Job, Stage
from tallying.engine.document import Json
from tallying.engine.exclusion import LISTS_OF_WORKERS
from workqueue.chores import later


@receiver(events.disclosing)
def hide_workers(document: Json, **kwargs: object) -> None:
    document.pop("workers", None)


@receiver(events.reopened)
def settle_anew(poll: Poll, **kwargs: object) -> None:
    Job.objects.filter(pk=poll.pk).update(has_settled=False)


@receiver(events.closed)
def end_leases(poll: Poll, **kwargs: object) -> None:
    Assignment.objects.filter(job_id=poll.pk, stage=Stage.HELD).update(stage=Stage.LAPSED)


@receiver(events.erasing)
def forget_exclusions(poll: Poll, **kwargs: object) -> None:
    """Outside a crowd job, voters are left out by name, in a question's settings."""
    for question in poll.questions.filter(settings__has_any_keys=LISTS_OF_WORKERS):
        question.settings = {name: value for name, value in question.settings.items() if name not in LISTS_OF_WORKERS}
        question.save(update_fields=["settings"])


@receiver(events.erasing)
def forget_media(poll: Poll, **kwargs: object) -> None:
    """A voice, a face or a pupil's script is personal data."""
    later(erase_media, poll_id=poll.pk)


@receiver(events.withdrawing)
def take_out_of_gold(option: Option, **kwargs: object) -> None:
    """With no right ranking left, a gold task would be counted and shown as an ordinary question."""
    question = option.question
    if not question.gold:
        return
    question.gold = [kept for tier in question.gold if (kept := [key for key in tier if key != option.key])]
    if not question.gold or len(question.gold[0]) == question.options.filter(withdrawn=False).count():
        raise Conflict("invalid_gold", _("Without this item, the gold task would have no right answer."))
    question.save(update_fields=["gold"])
