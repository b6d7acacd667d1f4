"""Everything but a cast that changes a ballot box. Each change locks the box's row first, and raises its revision."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from functools import partial
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet, Subquery
from django.utils import timezone

from tallying.box import statements
from tallying.box.groups import short_transaction
from tallying.box.growth import with_joined
from tallying.box.heaps import unseal_later
from tallying.box.packing import Pile, QuestionLayout, standing_options
from tallying.box.rows import select
from tallying.engine.registry import get_method
from tallying.models import CHANCES_RESULT, QUICK_RESULT, Ballot, Batch, BatchPiece, Box, Layout, Result, State
from workqueue.chores import atomic_then_chores
from workqueue.inserting import insert_rows
from workqueue.lanes import Lane
from workqueue.pieces import in_batches
from workqueue.sweeps import wake_workers

# Past this many options in all, even the running totals take too long for the quick lane.
MAX_QUICK_OPTIONS = 1_000


class BoxClosedError(Exception):
    """The box is not in a state to take this change."""


def retract(box: Box, key: str) -> bool:
    """Takes a ballot that is not secret out of the count. Returns whether there was one."""
    with _locked_by(partial(statements.lock_if_open, box.pk)):
        found = Ballot.objects.filter(box_id=box.pk, key=key).update(key=None, retired=_revision_of(box) + 1)
        statements.advance(box.pk, revisions=1, ballots=-found)
    return bool(found)


def enter(box: Box, ballots: Mapping[str, bytes | None]) -> None:
    """Adds or replaces the ballots under these keys, all at once; None takes one out. A draft takes them too."""
    with _changing(_taking_imports(box.pk)):
        revision, retired = Box.objects.values_list("revision", flat=True).get(pk=box.pk), 0
        keys, rows = list(ballots), Ballot.objects.filter(box_id=box.pk)
        for some in in_batches(keys) if rows.exists() else ():
            retired += rows.filter(key__in=some).update(key=None, retired=revision)
        added = [
            {"box_id": box.pk, "key": key, "revision": revision + offset, "answers": answers}
            for offset, (key, answers) in enumerate(ballots.items())
            if answers
        ]
        insert_rows(Ballot, added)
        Box.objects.filter(pk=box.pk).update(revision=revision + len(keys), ballots=F("ballots") + len(added) - retired)


def open_box(box: Box) -> None:
    """Opens a draft, or reopens a closed box that is not secret."""
    may_open = Q(state=State.DRAFT) | Q(state=State.CLOSED, secret=False)
    _rebuild(box, may_open, state=State.OPEN, closed_at=None)


@atomic_then_chores()
def close_box(box: Box) -> None:
    """Waits for casts in flight, refuses all later ones, and has everything recounted from nothing."""
    _rebuild(box, ~Q(state=State.CLOSED), state=State.CLOSED, closed_at=timezone.now())
    if box.secret:
        unseal_later(box)


def lock_box(box: Box) -> None:
    """Keeps casts and other changes out until the caller's transaction ends, and reloads the box."""
    for_update = "FOR UPDATE" if connection.features.has_select_for_update else ""
    if not (found := select(Box, f"WHERE id = %s {for_update}", box.pk)):
        raise Box.DoesNotExist
    for field in Box._meta.concrete_fields:
        setattr(box, field.attname, getattr(found[0], field.attname))
    box._state.fields_cache.clear()  # its layout


def set_deadline(box: Box, moment: datetime | None) -> None:
    box.closes_at = moment
    box.save(update_fields=["closes_at"])


def recount_box(box: Box) -> None:
    """Counts again from nothing. A closed box's results are final, so there only failures are tried again."""
    with transaction.atomic():
        try:
            _rebuild(box, ~Q(state=State.CLOSED))
        except BoxClosedError:
            box.results.exclude(error="").update(revision=-1)
            transaction.on_commit(wake_workers)


@transaction.atomic
def lay_out(box: Box, questions: Sequence[QuestionLayout], *, aligned: bool = True) -> None:
    """Sets what is counted and how. Once there are ballots, questions and options may only be added at the end.

    An option that is added then is counted only for the ballots that come after it.
    """
    _rebuild(box, ~Q(state=State.CLOSED))
    layout, _ = Layout.objects.get_or_create(box=box)
    if list(map(standing_options, layout.questions)) != list(map(standing_options, questions)):
        # New rows, so that a count in flight cannot store a result over the old options.
        box.results.all().delete()
    layout.questions = with_joined(layout.questions, questions, box.revision) if box.ballots else list(questions)
    layout.aligned = aligned
    layout.save()

    large = sum(len(question["options"]) for question in questions) > MAX_QUICK_OPTIONS
    names = {name for question in questions for name in question["methods"]}
    lanes = {name: Lane.SLOW for name in names if not get_method(name).quick}
    lanes[QUICK_RESULT] = Lane.SLOW if large else Lane.QUICK
    lanes[CHANCES_RESULT] = Lane.SLOW
    box.results.exclude(name__in=lanes).delete()
    Result.objects.bulk_create([Result(box=box, name=name, lane=lanes[name]) for name in lanes], ignore_conflicts=True)


def add_analysis(box: Box, name: str) -> bool:
    """Has a closed box counted by a method that picks nothing, and says whether that is new.

    Its layout and revision stay as they are, and so do its final results.
    """
    assert get_method(name).picks == "nothing"
    _, is_new = Result.objects.get_or_create(box=box, name=name, defaults={"lane": Lane.SLOW})
    transaction.on_commit(wake_workers)
    return is_new


def add_to_batch(batch: Batch, pile: Pile) -> None:
    """Writes some imported ballots, which do not count yet. Small piles keep SQLite free for voters."""
    BatchPiece.objects.create(
        batch=batch,
        answers=bytes(pile.answers),
        counts=pile.counts,
        weights=pile.weights,
        voters=pile.voters,
        prompts=pile.prompts,
        categories=pile.categories,
        characters=pile.characters,
    )


def publish_batch(batch: Batch, ballots: int) -> None:
    """Makes a whole batch count, at one revision."""
    with _changing(_taking_imports(batch.box_id), ballots=F("ballots") + ballots):
        Batch.objects.filter(pk=batch.pk).update(revision=_revision_of(batch.box), ballots=ballots)


def _changing(box_if_allowed: QuerySet[Box], **changes: Any) -> AbstractContextManager[None]:
    return _locked_by(partial(box_if_allowed.update, revision=F("revision") + 1, **changes))


@contextmanager
def _locked_by(update: Callable[[], int]) -> Iterator[None]:
    """Checking the state first and writing afterwards would let a ballot in after the close; one UPDATE does both."""
    with short_transaction():
        if not update():
            raise BoxClosedError
        transaction.on_commit(wake_workers)
        yield


def _rebuild(box: Box, allowed: Q, **changes: Any) -> None:
    with _changing(Box.objects.filter(allowed, pk=box.pk), rebuilt_at=F("revision") + 1, **changes):
        box.refresh_from_db()


def _taking_imports(box_id: int) -> QuerySet[Box]:
    before_deadline = Q(closes_at=None) | Q(closes_at__gt=timezone.now())
    return Box.objects.filter(before_deadline, pk=box_id, secret=False).exclude(state=State.CLOSED)


def _revision_of(box: Box) -> Subquery:
    return Subquery(Box.objects.filter(pk=box.pk).values("revision"))
