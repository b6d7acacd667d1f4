"""Carries out an import. Its ballots are written in pieces that do not count, and one transaction makes them count.

An attempt that dies leaves only such pieces. When its lease runs out, the next attempt drops them and starts again.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.refusals import Invalid, Refusal
from polls.core.access import linked_poll
from polls.core.drafting import create_poll
from polls.core.lifecycle import close_poll
from polls.core.log import log
from polls.core.staging import Staged
from polls.files.importing import storage
from polls.files.importing.pairing import NAMES, paired, pairing_for, with_likely_pairs
from polls.files.importing.plan import Plan, plan_import
from polls.files.importing.rules import closed, require_importable, require_new_file
from polls.models import Answer, Poll, Visibility
from polls.models.imports import PENDING, Import, Phase
from tallying import box
from tallying.box.batching import piles_of
from tallying.engine.document import Json
from tallying.formats import FileError, read
from tallying.formats.errors import ColumnFacts
from tallying.models import Batch, Box
from wording import Message
from workqueue.attempts import Attempt
from workqueue.leases import unleased
from workqueue.pieces import giving_way
from workqueue.turns import take_turns

# Nobody has agreed to publish a file that is only being counted.
PRIVATE = {"results": Visibility.ORGANISERS}
FAILURE_CODES = {"crashed": "stopped", "out-of-time": "too_slow", "error": "failed"}


class StartAgain(Exception):
    """The poll changed under this attempt, or the attempt no longer holds its lease."""


def due_imports() -> QuerySet[Import]:
    return Import.objects.filter(unleased(), state__in=PENDING).order_by("changed_at")


def import_files() -> None:
    take_turns(map(Importing, due_imports()))


def run_import(import_id: str) -> None:
    """Does nothing unless the import is pending and free."""
    if import_ := Import.objects.filter(pk=import_id, state__in=PENDING).first():
        Importing(import_).make()


class Importing(Attempt[Import]):
    failure = "import-failed"
    goes_apart = False  # one at a time, since a large file takes much memory

    def __init__(self, import_: Import) -> None:
        super().__init__(import_)
        self.owner = import_.organisation_id

    def make(self, **unchanged: Any) -> bool:
        row = self.row
        as_read = {"state": row.state, "changed_at": row.changed_at, "poll": row.poll_id, "batch": row.batch_id}
        return super().make(**as_read, **unchanged)

    def run(self) -> None:
        try:
            storage.drop_batch(self.row)
            self._import()
        except StartAgain:
            self.lease.finish(state=Phase.WAITING, progress=0, changed_at=timezone.now())
        except FileError as error:
            self._fail(Invalid("bad_file", error.message), error.line, error.columns)
        except Refusal as refusal:
            self._fail(with_likely_pairs(refusal, (self.row.reading or {}).get("pairing")))

    def retry(self, reason: Message, /, **changes: Any) -> None:
        """Somebody is waiting for the answer, and can ask again."""
        self.give_up(reason)

    def give_up(self, reason: Message) -> None:
        self._fail(Invalid(FAILURE_CODES[reason.params["case"]], reason))

    def _import(self) -> None:
        import_ = self.row
        self._report(state=Phase.READING, progress=0)
        poll = (
            linked_poll(import_.poll_id)
            if import_.poll_id
            else Poll(organisation=import_.organisation, box=Box(), **PRIVATE)
        )
        require_importable(poll)
        parsed = read(storage.load_file(import_), import_.name, _implied_settings(poll) | import_.settings)
        pairing = {"pairing": pairing_for(poll, parsed.election)}
        self._report(reading=parsed.preview() | pairing)
        election, notes = paired(parsed.election, import_.settings.get(NAMES, {}))
        if notes:
            self._report(reading=replace(parsed, election=election).preview() | pairing)
        plan = plan_import(poll, election, import_)
        plan.notes = [*notes, *plan.notes]
        self._report(reading=plan.added_to(import_.reading))
        self._require_new(poll, plan)
        if plan.kind.take_import and (import_.preview or not import_.poll_id):
            self._rehearse(poll, plan)
        if import_.preview:
            self.lease.finish(state=Phase.PREVIEWED, changed_at=timezone.now())
        elif import_.poll_id:
            self._store(poll, plan)
        else:
            with transaction.atomic():
                self._report(poll=(made := self._new_poll()))
            self._store(made, plan)

    def _rehearse(self, poll: Poll, plan: Plan) -> None:
        """A kind that keeps its own rows knows whether a file fits only by trying."""
        with transaction.atomic():
            self._take(linked_poll(poll.pk) if self.row.poll_id else self._new_poll(), plan, None)
            transaction.set_rollback(True)

    def _new_poll(self) -> Poll:
        import_ = self.row
        title = import_.wishes.get("title") or PurePath(import_.name).stem
        return create_poll(import_.organisation, import_.user, {"title": title, **PRIVATE})

    def _store(self, poll: Poll, plan: Plan) -> None:
        import_, planned_at = self.row, poll.box.rebuilt_at
        batch = None if plan.kind.take_import else self._write(poll, plan)
        with plan.staging(poll) as staged, transaction.atomic():
            box.lock_box(poll.box)
            require_importable(poll)
            if poll.box.rebuilt_at != planned_at:
                raise StartAgain
            self._require_new(poll, plan)
            ballots = self._take(poll, plan, batch, staged)
            if not self.lease.finish(state=Phase.DONE, progress=1, ballots=ballots, changed_at=timezone.now()):
                raise StartAgain
            log(poll, import_.user, "imported", case=plan.kind.vocabulary, count=ballots, file=import_.name)
            if import_.wishes.get("close") and ballots:
                close_poll(poll, import_.user)
        storage.drop_file(import_)

    def _write(self, poll: Poll, plan: Plan) -> Batch:
        with transaction.atomic():
            self._report(state=Phase.WRITING, batch=(batch := Batch.objects.create(box=poll.box)))
        written, rows = 0, plan.rows
        for pile in piles_of(plan.parts):
            written += len(pile.counts)
            with giving_way():
                self._report(progress=written / rows)
                box.add_to_batch(batch, pile)
        return batch

    def _take(self, poll: Poll, plan: Plan, batch: Batch | None, staged: Staged | None = None) -> int:
        plan.adopt(poll, self.row.user, staged)
        if batch is None:
            return plan.kind.take_import(poll, self.row, plan.election)  # type: ignore[misc]
        try:
            box.publish_batch(batch, plan.ballots)
        except box.BoxClosedError:
            raise closed() from None
        plan.kind.on_import(poll, plan.election)
        return plan.ballots

    def _require_new(self, poll: Poll, plan: Plan) -> None:
        """A kind that keeps its own rows tells for itself which of them a file repeats."""
        if not (self.row.again or plan.kind.take_import):
            require_new_file(poll, self.row.sha256)

    def _report(self, **changes: Any) -> None:
        if not self.lease.update(**changes):
            raise StartAgain
        for name, value in changes.items():
            setattr(self.row, name, value)

    def _fail(self, refusal: Refusal, line: int | None = None, columns: Sequence[ColumnFacts] = ()) -> None:
        storage.drop_batch(self.row)
        error = storage.stored_error(refusal, line) | {"columns": [each._asdict() for each in columns]}
        self.lease.finish(state=Phase.FAILED, error=error, progress=0, changed_at=timezone.now())


def _implied_settings(poll: Poll) -> Json:
    """Numbers under options are ranks, unless the poll asks for points or ratings."""
    answers = set(poll.questions.order_by().values_list("answer", flat=True).distinct())
    return {"cells": answers.pop()} if answers in ({Answer.POINTS}, {Answer.RATINGS}) else {}
