"""Casting a ballot, for pages and API alike."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.refusals import Conflict, Invalid
from polls.core.answers import AnswerReader, is_empty
from polls.core.districts import is_asked
from polls.core.identity import Reweighted, identify
from polls.core.kind import Cast
from polls.core.kinds import kind_of
from polls.core.questions import in_question
from polls.core.receipts import RECEIPT, checked_receipt, tracker_of
from polls.models import Poll, Question
from tallying import box
from tallying.box.packing import pack
from tallying.models import State


def cast_ballot(poll: Poll, body: Mapping[str, Any], code: str | None = None) -> Cast:
    """`body` has `answers` and may have `receipt`; `code` is the voter's, where the poll needs one.

    The ballot is on disk when this returns. A Refusal means that nothing went into the box.
    """
    with refusals_of_the_box():
        return (kind_of(poll).take_ballot or _take_ballot)(poll, code, body)


@contextmanager
def refusals_of_the_box() -> Iterator[None]:
    try:
        yield
    except box.BoxClosedError:
        raise _closed() from None
    except box.UnchangeableError:
        raise Conflict(
            "changes_not_allowed", _("You have already voted, and this poll does not allow changes.")
        ) from None


def require_open(poll: Poll) -> None:
    if poll.state == State.DRAFT:
        raise Conflict("not_open", _("This poll has not opened yet."))
    if not poll.box.takes_ballots:
        raise _closed()


def has_voted(poll: Poll, code: str | None, receipt: str | None) -> bool:
    """Whether this code, or on a link poll this receipt, has a ballot in the poll."""
    if code and poll.has_roll:
        return identify(poll, code).has_voted
    return bool(receipt and RECEIPT.fullmatch(receipt) and box.holds(poll.box, tracker_of(poll.pk, "", receipt)))


def _take_ballot(poll: Poll, code: str | None, body: Mapping[str, Any]) -> Cast:
    require_open(poll)
    voter = identify(poll, code)
    answers = _packed_answers(poll, body.get("answers"), voter.district)
    receipt = checked_receipt(body.get("receipt"))
    tracker = tracker_of(poll.pk, voter.id, receipt)
    # A change is not admitted, so one that overtakes the voter's first ballot would slip in with the weight read here.
    may_change = poll.allow_changes and not voter.is_yet_to_vote
    try:
        stored = box.cast(
            poll.box, tracker, answers, admit=voter.admit, may_change=may_change, voter=voter.name, weight=voter.weight
        )
    except (Reweighted, box.UnchangeableError):
        if identify(poll, code) == voter:
            raise
        return _take_ballot(poll, code, body)
    return Cast(stored, receipt, tracker)


def _packed_answers(poll: Poll, answers: Any, district: str) -> bytes:
    readers = _readers(poll.pk, poll.box.rebuilt_at)
    if not isinstance(answers, list) or len(answers) != len(readers):
        message = ngettext(
            "“answers” must be a list of %d answer.",
            "“answers” must be a list of %d answers, one for each question.",
            len(readers),
        )
        raise Invalid("invalid_answer", message % len(readers))
    read, district = {}, district or _district_answered(readers, answers)
    for position, (reader, answer) in enumerate(zip(readers, answers, strict=True)):
        try:
            read[position] = reader.read(answer) if is_asked(reader.question, district) else reader.read_unasked(answer)
        except Invalid as fault:
            raise in_question(fault, position, len(readers)) from None
    return pack(read)


def _district_answered(readers: list[AnswerReader], answers: list[Any]) -> str:
    """A voter whose district has no question answers the common ones. If there are none, they must be in the first."""
    districts = [reader.question.district for reader in readers]
    answered = (name for name, answer in zip(districts, answers, strict=True) if name and not is_empty(answer))
    return next(answered, districts[0] if all(districts) else "")


@lru_cache(maxsize=256)
def _readers(poll_id: str, rebuilt_at: int) -> list[AnswerReader]:
    """Every change to the questions moves the box's `rebuilt_at`, so an entry is never stale."""
    questions = Question.objects.filter(poll_id=poll_id).prefetch_related("options")
    return [AnswerReader(question, list(question.options.all())) for question in questions]


def _closed() -> Conflict:
    return Conflict("closed", _("This poll has closed, so it takes no more ballots."))
