"""The record of a closed poll. It is built once and stored, so that its SHA-256 holds for good."""

import hashlib
import re
import zlib
from collections.abc import Iterable
from copy import copy
from datetime import timedelta
from functools import lru_cache
from importlib.metadata import version

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.refusals import Conflict, Forbidden, Invalid, Missing, Refusal
from polls.core.access import require_visible_results
from polls.core.history import history_of, lot_of
from polls.core.results import MAX_BALLOTS_ON_REQUEST, results_of
from polls.core.roll import eligible_weight, turnout
from polls.core.terms import is_recordable, require_recordable, settings_of, stored_record
from polls.elections.mail.queueing import announce_result
from polls.models import Poll, Visibility
from polls.models.poll import WITH_ROLL
from polls.models.record import DueRecord, Record
from tallying import box
from tallying.box.snapshot import read_election, read_keys
from tallying.engine.document import Json
from tallying.models import MIN_SECRET_BALLOTS, Box, Result, State
from tallying.record import is_weighted, trackers_in, write_record
from wording import Message
from workqueue.attempts import Attempt, Need
from workqueue.chores import atomic_then_chores
from workqueue.leases import failed
from workqueue.turns import take_turns

REST_AFTER_FAILURES = timedelta(hours=1)
REST_WITHOUT_RESULT = timedelta(minutes=1)


def record_for(poll: Poll, *, on_team: bool, edition: int | None = None) -> Record:
    """The record, for a reader who may have its rankings. Without an `edition`, that of the last close."""
    require_visible_results(poll, on_team=on_team)
    if not (on_team or poll.public_ballots):
        raise Forbidden("record_for_team", _("This poll’s rankings are for its organisers and observers only."))
    if edition is None:
        return record_of(poll)
    if record := poll.records.filter(edition=edition).first():
        return record
    raise Missing("not_found", _("The record has no such edition."))


def record_of(poll: Poll) -> Record:
    """Builds the record if no worker has yet. Raises a Refusal unless the result is final."""
    if record := stored_record(poll):
        return record
    result = _result_to_record(poll)
    if poll.box.ballots <= MAX_BALLOTS_ON_REQUEST:
        return _make(poll, result)
    due = DueRecord.objects.filter(poll=poll).exclude(error="").first()
    raise Conflict("not_final", due.why_failed() if due else _("The record is being made. Try again in a minute."))


def publish_due_records() -> None:
    take_turns(Publishing(DueRecord.objects.get_or_create(poll=poll)[0], poll) for poll in due_records())


def due_records() -> list[Poll]:
    """For elections and large polls, once every method has been counted. Others get one when somebody asks for it."""
    wanted = Q(box__ballots__gt=MAX_BALLOTS_ON_REQUEST) | Q(access__in=WITH_ROLL)
    closed = Poll.objects.filter(wanted, box__state=State.CLOSED).select_related("box")
    closed = closed.exclude(due_record__leased_until__gt=timezone.now())
    published = Record.objects.filter(poll=OuterRef("pk"), revision=OuterRef("box__revision"))
    stale = Result.objects.filter(box=OuterRef("box"), revision__lt=OuterRef("box__revision"))
    due = closed.filter(~Exists(published), ~Exists(stale))
    return list(filter(is_recordable, due.exclude(box__secret=True, box__ballots__lt=MIN_SECRET_BALLOTS)))


class Publishing(Attempt[DueRecord]):
    failure = "record-failed"
    need = Need.FINAL

    def __init__(self, due: DueRecord, poll: Poll) -> None:
        super().__init__(due)
        self.poll, self.owner = poll, poll.box.owner

    def run(self) -> None:
        try:
            _make(self.poll, _result_to_record(self.poll))
        except Refusal:
            if self.is_wanted():  # so its official count has failed, and the operator may yet mend that
                self.lease.finish(rest=REST_WITHOUT_RESULT)
                return
        self.row.delete()

    def is_wanted(self) -> bool:
        return Box.objects.filter(pk=self.poll.box_id, revision=self.poll.box.revision).exists()

    def give_up(self, reason: Message) -> None:
        self.lease.retry_later(REST_AFTER_FAILURES, attempts=0, **failed(reason))


def lists_tracker(poll: Poll, typed: str) -> Json:
    """Whether the tracker is in the record; or, while there is none, in the ballot box."""
    tracker = "".join(typed.split()).lower()
    if not re.fullmatch("[0-9a-f]{64}", tracker):
        raise Invalid("invalid_tracker", _("A tracker is 64 characters: digits, and the letters a to f."))
    if record := stored_record(poll):
        found = f'"{tracker}"'.encode() in _trackers(record.pk, record.sha256)
        return {"found": found, "record_sha256": record.sha256}
    return {"found": box.holds(poll.box, tracker), "record_sha256": None}


@lru_cache(maxsize=2)
def _trackers(record_id: int, sha256: str) -> bytes:
    return trackers_in(Record.objects.get(pk=record_id, sha256=sha256).file)


def _result_to_record(poll: Poll) -> Json:
    if poll.state != State.CLOSED:
        raise Conflict("not_closed", _("The record is made when the poll closes."))
    require_visible_results(poll, on_team=True)
    require_recordable(poll)
    return _final_result(poll)


def _make(poll: Poll, result: Json) -> Record:
    election, trackers = read_election(poll.box), read_keys(poll.box)
    received = {"cast": len(trackers), "imported": poll.box.ballots - len(trackers)}
    about = {"description": poll.description, "organisation": poll.organisation.name, "weighted": is_weighted(election)}
    summary = {
        "software": version("rankwell"),
        "poll": settings_of(poll) | about,
        "supersedes": list(poll.records.values_list("sha256", flat=True)),
        "history": history_of(poll),
        "lot": lot_of(poll),
        "turnout": received | (_roll_figures(poll) if poll.has_roll else {}),
        "result": result,
        "aligned": election.aligned,
    }
    pieces = write_record(summary, election, trackers)
    del election, trackers  # at a million ballots, storing the file needs their memory
    return _store(poll, summary, pieces)


def _roll_figures(poll: Poll) -> Json:
    """The weight of the roll is stated where it is not the number of its eligible voters."""
    figures, weight = turnout(poll), eligible_weight(poll)
    joined = {"joined": poll.voters.filter(joined=True).count()} if poll.is_joinable else {}
    return figures._asdict() | joined | ({"eligible_weight": weight} if weight != figures.eligible else {})


def _final_result(poll: Poll) -> Json:
    """A method that is still being recounted shows its result from before the close, which a record must not."""
    stale = set(poll.box.results.filter(revision__lt=poll.box.revision).values_list("name", flat=True))
    # Without what only the team sees, since the results may be made public later.
    shown = copy(poll)
    shown.results = Visibility.LIVE
    result = results_of(shown, on_team=False)
    if not result["final"]:
        raise Conflict("not_final", _("The official count has not finished. Try again in a moment."))
    for question, layout in zip(result["questions"], poll.box.layout.questions, strict=True):
        # An analysis that was added after the close is no part of the count.
        question["results"] = {name: each for name, each in question["results"].items() if name in layout["methods"]}
        question["pending"] = [name for name in question["pending"] if name in layout["methods"]]
        behind = [name for name in question["results"] if name in stale and name != question["official"]]
        question["results"] = {name: each for name, each in question["results"].items() if name not in behind}
        question["pending"] += behind
    return result | {"current": not any(question["pending"] for question in result["questions"])}


def stored_fields(summary: Json, pieces: Iterable[bytes]) -> Json:
    digest, packer, compressed = hashlib.sha256(), zlib.compressobj(3), bytearray()
    for piece in pieces:
        digest.update(piece)
        compressed += packer.compress(piece)
    return {"sha256": digest.hexdigest(), "summary": summary, "compressed": compressed + packer.flush()}


def _store(poll: Poll, summary: Json, pieces: Iterable[bytes]) -> Record:
    fields = stored_fields(summary, pieces) | {"edition": len(summary["supersedes"]) + 1}
    with atomic_then_chores():
        if not Box.objects.select_for_update().filter(pk=poll.box_id, revision=poll.box.revision).first():
            raise Conflict("not_closed", _("The poll has just been reopened."))
        record, is_new = poll.records.get_or_create(revision=poll.box.revision, recounted=None, defaults=fields)
        if is_new:
            announce_result(poll)
    return record
