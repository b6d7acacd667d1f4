"""Mending one row of the roll. The voter keeps their row, and so their one vote."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Invalid
from polls.core.lifecycle import follow_roll
from polls.core.log import log
from polls.core.roll import weights_refused
from polls.elections.mail.queueing import invite_new_voters
from polls.elections.roll.duplicates import People
from polls.elections.roll.holding import holding_roll
from polls.elections.roll.identities import identity_of, sealed_fact
from polls.elections.roll.reading import STORED_AS_GIVEN, Entry, checked_entry
from polls.elections.roll.rules import lock_roll
from polls.elections.roll.voters import end_credentials, fault_of_proof, numbered_voter
from polls.models import Poll
from polls.models.record import Step
from polls.models.roll import Purpose, Voter
from sealing import server_key
from tallying.formats import FileError
from tallying.models import State
from workqueue.chores import atomic_then_chores
from workqueue.pieces import ROWS_IN_A_READ, windows


def correct_voter(poll: Poll, actor: User | None, number: int, fields: Mapping[str, Any]) -> Voter:
    """Changes the given fields of an `Entry`, all or none. A revoked voter stays revoked."""
    with holding_roll(poll) as hold:
        voter = numbered_voter(poll, number)
        before = Entry(number, *(getattr(voter, name) for name in STORED_AS_GIVEN))
        try:
            after = checked_entry(before._replace(**fields))
        except FileError as error:
            raise Invalid("invalid", error.reason) from None
        if is_renamed := after._replace(weight=before.weight, district=before.district) != before:
            _require_no_twin(poll, after, poll.voters.all())
        with hold.finishing():
            if is_renamed:
                _require_no_twin(poll, after, hold.joined_since())
            _correct(poll, actor, numbered_voter(poll, number), before, after)  # they may have voted meanwhile
    return numbered_voter(poll, number)


@atomic_then_chores()
def restore_voter(poll: Poll, actor: User | None, number: int) -> None:
    """The only way back from being revoked. The voter's old links stay dead, so they are invited again."""
    lock_roll(poll)
    voter = numbered_voter(poll, number)
    if not voter.revoked:
        return
    poll.voters.filter(pk=voter.pk).update(revoked=False)
    voter.mails.filter(purpose=Purpose.INVITATION).delete()
    invite_new_voters(poll)
    follow_roll(poll)
    _publish(poll, Step.RESTORED)
    log(poll, actor, "voter_restored", voter=voter.number)


def _correct(poll: Poll, actor: User | None, voter: Voter, before: Entry, after: Entry) -> None:
    if after.weight != before.weight:
        _correct_weight(poll, actor, voter, after.weight)
    if after.district != before.district:
        _correct_district(poll, actor, voter, after.district)
    if (after.name, after.member_number) != (before.name, before.member_number):
        poll.voters.filter(pk=voter.pk).update(name=after.name, member_number=after.member_number)
        log(poll, actor, "name_corrected", voter=voter.number)
    if after.email != before.email:
        _correct_address(poll, actor, voter, after.email)
    if after.second_fact:
        _correct_fact(poll, actor, voter, after)
    poll.voters.filter(pk=voter.pk).update(identity=identity_of(poll, after.email, after.member_number))


def _require_no_twin(poll: Poll, entry: Entry, among: QuerySet[Voter]) -> None:
    others = windows(among.exclude(number=entry.line), "number", ROWS_IN_A_READ)
    if twin := next(filter(None, (People(poll, some).twin_of(entry) for some in others)), None):
        messages = {
            "email": _("Voter %d already has this address."),
            "member_number": _("Voter %d already has this member number."),
            "name": _("Voter %d has the same name. If they are two people, give each a member number."),
        }
        raise Conflict("duplicate", messages[twin.shared] % twin.entry.line)


def _correct_weight(poll: Poll, actor: User | None, voter: Voter, weight: float) -> None:
    """The roll's lock keeps casts out, and a cast that read the old weight is not admitted with it."""
    if poll.box.secret and weight != 1:
        raise weights_refused()
    if voter.voted:
        raise Conflict("already_voted", _("This voter has voted, so their weight can no longer be changed."))
    poll.voters.filter(pk=voter.pk).update(weight=weight)
    follow_roll(poll)
    _publish(poll, Step.WEIGHT, was=voter.weight, now=float(weight))
    log(poll, actor, "weight_corrected", voter=voter.number, old=voter.weight, new=float(weight))


def _correct_district(poll: Poll, actor: User | None, voter: Voter, district: str) -> None:
    if voter.voted:
        raise Conflict("already_voted", _("This voter has voted, so their district can no longer be changed."))
    poll.voters.filter(pk=voter.pk).update(district=district)
    log(poll, actor, "district_corrected", voter=voter.number)


def _correct_address(poll: Poll, actor: User | None, voter: Voter, email: str) -> None:
    """Whoever reads the old address loses their link."""
    end_credentials(voter, email=email)
    voter.mails.all().delete()
    invite_new_voters(poll)
    _publish(poll, Step.ADDRESS)
    log(poll, actor, "address_corrected", voter=voter.number)


def _correct_fact(poll: Poll, actor: User | None, voter: Voter, entry: Entry) -> None:
    """Whoever got in with the old fact loses their code. The organiser now knows the new one."""
    if fault := fault_of_proof(poll, entry):
        raise Invalid("invalid", fault)
    end_credentials(voter, second_fact=sealed_fact(server_key(), poll.second_fact, entry.second_fact))
    _publish(poll, Step.FACT)
    log(poll, actor, "fact_corrected", voter=voter.number)


def _publish(poll: Poll, step: Step, **facts: float) -> None:
    """Without the voter's number: it is on their slip, and with a weight it would point at their published ballot."""
    if poll.state != State.DRAFT:
        poll.events.create(step=step, facts=facts)
