"""What happens to the roll and its mail as a poll opens, closes and is erased."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from django.dispatch import receiver
from django.utils.translation import gettext as _

from accounts.refusals import Conflict
from polls.core import events
from polls.core.terms import is_recordable
from polls.elections.countbacks import countbacks_of
from polls.elections.mail.queueing import invite_new_voters
from polls.elections.records import record_of
from polls.elections.roll.holding import end_leaving_codes
from polls.models import Poll
from polls.models.record import DueCountback
from polls.models.roll import Purpose, Status, Voter
from tallying.box import lock_box
from tallying.models import State
from workqueue.chores import chore, later
from workqueue.pieces import deleting, windows, write_in_pieces


@receiver(events.opened)
def invite(poll: Poll, **kwargs: object) -> None:
    end_leaving_codes(poll)
    invite_new_voters(poll)


@receiver(events.reopened)
def refuse_after_countback(poll: Poll, **kwargs: object) -> None:
    if countbacks_of(poll).exists() or DueCountback.objects.filter(poll=poll).exists():
        message = _("This poll cannot be reopened after a countback, as those who left would stand again.")
        raise Conflict("cannot_reopen", message)


@receiver([events.closed, events.reopened])
def tidy_later(poll: Poll, **kwargs: object) -> None:
    if poll.has_roll:
        later(tidy_election, poll_id=poll.pk, state=poll.state)


@receiver(events.erasing)
def erase_roll(poll: Poll, **kwargs: object) -> None:
    if poll.has_roll and not poll.box.sealed and is_recordable(poll):
        record_of(poll)  # it states the turnout, which needs the roll
    later(delete_roll, poll_id=poll.pk)


@chore
def tidy_election(poll_id: str, state: str) -> None:
    """What came before the poll reached this state goes, for as long as it stays in it."""
    if not (poll := Poll.objects.select_related("box").filter(pk=poll_id).first()):
        return
    writes: Iterator[None]
    if state == State.CLOSED:
        # The tries hold addresses that nobody confirmed, and the times at which people came.
        writes = chain(_cancelling_mail(poll), deleting(poll.applications.all()), deleting(poll.guesses.all()))
    else:
        writes = deleting(poll.mails.filter(purpose=Purpose.RESULT))
    write_in_pieces(writes, partial(lock_box, poll.box), wanted=lambda: poll.state == state)


@chore
def delete_roll(poll_id: str) -> None:
    write_in_pieces(deleting(Voter.stored.filter(poll=poll_id)))


def _cancelling_mail(poll: Poll) -> Iterator[None]:
    """A mail that is with the server at this moment keeps its lease, and is still marked as sent."""
    waiting = poll.mails.filter(status=Status.WAITING).exclude(purpose=Purpose.RESULT)
    for some in windows(waiting, "pk"):
        some.update(status=Status.CANCELLED)
        yield
