"""Casting a ballot, for pages and API alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.refusals import Conflict, Invalid
from polls.core.access import linked_poll
from polls.core.answers import AnswerReader, is_empty
from polls.core.districts import is_asked
from polls.core.identity import Holder, Participant, Reweighted, admit, holders_of, identify
from polls.core.kind import Cast
from polls.core.kinds import kind_of
from polls.core.questions import in_question
from polls.core.receipts import RECEIPT, checked_receipt, tracker_of
from polls.models import Poll, Question
from polls.models.lookup import copy_with_box, poll_with_box
from tallying import box
from tallying.box.groups import Groups, in_own_language
from tallying.box.packing import pack
from tallying.models import State


@dataclass
class _Read:
    """A cast that is valid, and what the box then made of it."""

    poll: Poll
    voter: Participant
    receipt: str
    ballot: box.NewBallot
    outcome: box.Stored | Exception | None = None


class _Sent(NamedTuple):
    code: str | None
    read: Callable[[Poll, Mapping[str, Holder]], _Read | Exception]


def cast_ballot(poll: Poll, body: Mapping[str, Any], code: str | None = None) -> Cast:
    """`body` has `answers` and may have `receipt`; `code` is the voter's, where the poll needs one.

    The ballot is on disk when this returns. A Refusal means that nothing went into the box.
    """
    with refusals_of_the_box():
        if take_ballot := kind_of(poll).take_ballot:
            return take_ballot(poll, code, body)
    return cast_by_link(poll.pk, body, code)


def cast_by_link(poll_id: str, body: Mapping[str, Any], code: str | None) -> Cast:
    """As `cast_ballot`. Casts that wait for one poll share its look-up, that of their voters, and one transaction."""
    with refusals_of_the_box():
        reply = _CASTS.join(poll_id, _Sent(code, in_own_language(partial(_read, body, code))))
        if not isinstance(reply, _Read):
            return cast_ballot(reply or linked_poll(poll_id), body, code)
        if isinstance(reply.outcome, box.Stored):
            return Cast(reply.outcome, reply.receipt, reply.ballot.key)
        if identify(reply.poll, code) == reply.voter:
            raise _refusal_of(reply)
    return cast_by_link(poll_id, body, code)  # with the voter as they are now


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


def _take_all(poll_id: str, sent: list[_Sent]) -> Sequence[_Read | Exception | Poll | None]:
    """If the poll's kind takes ballots in its own way, each sender gets the poll."""
    poll = poll_with_box(poll_id)
    if poll is None or kind_of(poll).take_ballot:
        return [poll and copy_with_box(poll) for _each in sent]
    holders = holders_of([each.code for each in sent if each.code and poll.has_roll])
    replies = [each.read(poll, holders) for each in sent]
    if valid := [each for each in replies if isinstance(each, _Read)]:
        voters = {each.ballot.key: each.voter for each in valid}
        admit_new = (lambda keys: admit({key: voters[key] for key in keys})) if poll.has_roll else None
        outcomes = box.cast_all(poll.box, [each.ballot for each in valid], admit=admit_new)
        for each, outcome in zip(valid, outcomes, strict=True):
            each.outcome = outcome
    return replies


_CASTS = Groups(_take_all)


def _read(body: Mapping[str, Any], code: str | None, poll: Poll, holders: Mapping[str, Holder]) -> _Read:
    require_open(poll)
    voter = identify(poll, code, holders)
    answers = _packed_answers(poll, body.get("answers"), voter.district)
    receipt = checked_receipt(body.get("receipt"))
    # A change is not admitted, so one that overtakes the voter's first ballot would slip in with the weight read here.
    may_change = poll.allow_changes and not voter.is_yet_to_vote
    ballot = box.NewBallot(tracker_of(poll.pk, voter.id, receipt), answers, voter.name, voter.weight, may_change)
    return _Read(poll, voter, receipt, ballot)


def _refusal_of(read: _Read) -> Exception:
    if isinstance(read.outcome, box.UnchangeableError):
        return read.outcome
    if read.voter.has_voted:
        return Conflict("already_voted", _("You have already voted. Only your receipt can change that ballot."))
    return Reweighted()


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
