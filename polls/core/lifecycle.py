"""Opening, closing, recounting, archiving and deleting a poll. `actor` is None when the schedule acts."""

import time
from collections.abc import Iterator

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Invalid
from polls.core import events
from polls.core.admission import require_means_of_proof
from polls.core.history import is_erased, note_opening
from polls.core.kinds import kind_of
from polls.core.log import log
from polls.core.questions import has_settled_rules, settle_rules
from polls.core.roll import check_weights
from polls.models import Option, Picture, Poll
from polls.models.record import Step
from tallying import box
from tallying.engine.rules.thresholds import needs_roll
from tallying.models import Box, BoxKey, State
from workqueue.chores import atomic_then_chores, chore, later
from workqueue.pieces import deleting, in_batches, write_in_pieces

# Then the request is answered, or the worker turns to its other work, and a worker goes on.
DELETING_SECONDS = 2


def open_poll(poll: Poll, actor: User | None) -> None:
    """Opens a draft, or reopens a closed poll that is not secret. Opening a poll that takes ballots does nothing."""
    settled_at = poll.box.rebuilt_at if poll.state == State.DRAFT and has_settled_rules(poll) else None
    with atomic_then_chores():
        box.lock_box(poll.box)
        if poll.box.takes_ballots:
            return
        if poll.state == State.DRAFT:
            _open_draft(poll, settled_at)
            log(poll, actor, "opened", case="first")
        else:
            close_poll(poll, None)  # if its deadline has passed, and the schedule has not yet acted
            _reopen(poll)
            log(poll, actor, "opened", case="again")
        kind_of(poll).on_open(poll)
        events.opened.send(Poll, poll=poll)


@atomic_then_chores()
def close_poll(poll: Poll, actor: User | None) -> None:
    """Closing a closed poll does nothing. A draft can close only if ballots were imported into it.

    One that awaits ballots only ends now, and the schedule closes it once they have come. A second call does not wait.
    """
    box.lock_box(poll.box)
    if poll.state == State.CLOSED:
        return
    if poll.state == State.DRAFT and not poll.box.ballots:
        raise Conflict("not_open", _("This poll has not opened yet."))
    if poll.box.takes_ballots and kind_of(poll).awaits_ballots(poll):
        box.set_deadline(poll.box, timezone.now())
        log(poll, actor, "ended")
        return
    follow_roll(poll)
    box.close_box(poll.box)
    poll.events.create(step=Step.CLOSED, at=min(filter(None, [poll.box.closed_at, poll.box.closes_at])))
    events.closed.send(Poll, poll=poll)
    log(poll, actor, "closed")


def follow_roll(poll: Poll) -> None:
    """Where a majority or a quorum is a part of the roll, tells the count its size. The caller holds the box's lock."""
    if poll.has_roll and any(map(needs_roll, poll.questions.values_list("settings", flat=True))):
        kind_of(poll).lay_out(poll)


def how_closing_went(poll: Poll) -> str:
    if poll.state == State.CLOSED:
        return _("The poll is closed.")
    return _("It has ended, and will close once the answers that it is waiting for have come.")


@transaction.atomic
def recount_poll(poll: Poll, actor: User | None) -> None:
    box.recount_box(poll.box)
    log(poll, actor, "recounted")


@transaction.atomic
def archive_poll(poll: Poll, actor: User | None, *, archived: bool = True) -> None:
    """Takes a poll off the dashboard, or puts it back. Its links keep working."""
    if archived and poll.state == State.OPEN:
        raise Conflict("still_open", _("Close the poll before archiving it."))
    poll.archived = archived
    poll.save(update_fields=["archived"])
    log(poll, actor, "archived" if archived else "restored")


@atomic_then_chores()
def delete_poll(poll: Poll, actor: User | None) -> None:
    """Removes the poll with its ballots and results, for good. Nobody reaches it from now on; its rows go in pieces."""
    box.lock_box(poll.box)
    log(poll, actor, "deleted")
    poll.deleted = True
    poll.save(update_fields=["deleted"])
    Box.objects.filter(pk=poll.box_id).update(state=State.CLOSED)
    BoxKey.objects.filter(box=poll.box).delete()
    poll.box.results.all().delete()
    shown = Option.objects.filter(question__poll=poll).exclude(image=None).order_by().values_list("image", flat=True)
    later(delete_rows_of_poll, poll_id=poll.pk, box_id=poll.box_id, pictures=list(shown.distinct()))


@chore
def delete_rows_of_poll(poll_id: str, box_id: int, pictures: list[str]) -> bool:
    def writes() -> Iterator[None]:
        yield from deleting(Poll._base_manager.filter(pk=poll_id))
        yield from deleting(Box.objects.filter(pk=box_id))
        for some in in_batches(pictures):
            yield from deleting(Picture.objects.filter(pk__in=some, options=None))

    deadline = time.monotonic() + DELETING_SECONDS
    return not write_in_pieces(writes(), wanted=lambda: time.monotonic() < deadline)


def _open_draft(poll: Poll, settled_at: int | None) -> None:
    if not poll.questions.exists():
        raise Invalid("no_questions", _("Add a question with its options before opening the poll."))
    if _deadline_passed(poll):
        raise Conflict("deadline_passed", _("The closing time has passed. Change it before opening the poll."))
    check_weights(poll)
    require_means_of_proof(poll)
    if poll.box.rebuilt_at != settled_at:
        settle_rules(poll)
    follow_roll(poll)
    if poll.opens_at and poll.opens_at > timezone.now():
        poll.opens_at = None
        poll.save(update_fields=["opens_at"])
    box.open_box(poll.box)
    note_opening(poll)


def _reopen(poll: Poll) -> None:
    """The lot stays, though it is now public: with a new one, an organiser could reopen until a tie fell their way."""
    if poll.box.secret:
        raise Conflict(
            "cannot_reopen", _("A secret poll cannot be reopened: a second result would reveal the new ballots.")
        )
    if is_erased(poll):
        raise Conflict("cannot_reopen", _("This poll cannot be reopened, as its personal data has been erased."))
    if _deadline_passed(poll):
        box.set_deadline(poll.box, None)
    box.open_box(poll.box)
    poll.events.create(step=Step.REOPENED)
    events.reopened.send(Poll, poll=poll)


def _deadline_passed(poll: Poll) -> bool:
    return poll.box.closes_at is not None and poll.box.closes_at <= timezone.now()
