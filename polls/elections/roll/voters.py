"""Adding voters to a roll, and taking them off it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Invalid, Missing, TooLarge
from polls.core.codes import issue_codes, personal_link
from polls.core.lifecycle import follow_roll
from polls.core.log import log
from polls.core.roll import weights_refused
from polls.elections.mail.queueing import invite_new_voters
from polls.elections.roll.duplicates import People, Twin
from polls.elections.roll.holding import Hold, hidden_voters, holding_roll, last_number
from polls.elections.roll.identities import identity_of, loose_number, plain_fact, sealed_fact
from polls.elections.roll.reading import STORED_AS_GIVEN, Entry, Fault, ParsedRoll
from polls.elections.roll.rules import MAX_VOTERS, lock_roll, require_roll
from polls.models import Poll
from polls.models.roll import Credential, Status, Voter
from sealing import Key, server_key
from tallying.models import State
from wording import Message
from workqueue.inserting import insert_rows, note_growth
from workqueue.pieces import in_batches

MAX_CODES = 20_000
FILTERS = {
    "voted": Q(voted=True),
    "not_voted": Q(voted=False),
    "failed": Q(mails__status=Status.FAILED),
    "revoked": Q(revoked=True),
}


Row = dict[str, Any]  # a new voter's fields


class Handout(NamedTuple):
    voter: Voter
    code: str

    @property
    def link(self) -> str:
        return personal_link(self.code)


@dataclass
class Preview:
    """What adding a reading to the roll does with each of its lines."""

    account: list[Message]
    bad: list[Fault]
    duplicates: list[Fault] = field(default_factory=list)
    new: list[Entry] = field(default_factory=list)
    slips: list[Handout] = field(default_factory=list)  # once they have been added


def find_voters(poll: Poll, search: str = "", only: str = "") -> QuerySet[Voter]:
    voters = poll.voters.prefetch_related("mails")
    if only in FILTERS:
        voters = voters.filter(FILTERS[only]).distinct()
    if text := search.strip():
        numbered = Q(number=int(text)) if text.isdecimal() and len(text) < 9 else Q()
        named = Q(email__icontains=text) | Q(name__icontains=text) | Q(member_number__iexact=text)
        voters = voters.filter(named | numbered)
    return voters


def numbered_voter(poll: Poll, number: int) -> Voter:
    try:
        return poll.voters.get(number=number)
    except Voter.DoesNotExist:
        raise Missing("not_found", _("There is no such voter on this roll.")) from None


def preview_voters(poll: Poll, parsed: ParsedRoll) -> Preview:
    require_roll(poll)
    if poll.box.secret and any(entry.weight != 1 for entry in parsed.entries):
        raise weights_refused()
    preview, on_roll, listed = Preview(parsed.account, list(parsed.bad)), People(poll, poll.voters.all()), People(poll)
    for entry in parsed.entries:
        if fault := fault_of_proof(poll, entry):
            preview.bad.append(Fault(entry.line, entry.label, str(fault), fault.to_json()))
        elif twin := listed.twin_of(entry):
            preview.duplicates.append(_duplicate(entry, Message("voter-twice", line=twin.entry.line), twin))
        elif twin := on_roll.twin_of(entry):
            preview.duplicates.append(_duplicate(entry, Message("voter-on-roll"), twin))
        else:
            listed.add(entry)
            preview.new.append(entry)
    preview.bad.sort(key=lambda fault: fault.line)
    return preview


def fault_of_proof(poll: Poll, entry: Entry) -> Message | None:
    """Why the voter could not get in by their number, unless an address makes up for it."""
    if not poll.second_fact:
        return Message("second-fact-unused") if entry.second_fact else None
    if not entry.second_fact:
        return None if entry.email else Message("no-second-fact")
    if not plain_fact(poll.second_fact, entry.second_fact):
        return Message("bad-second-fact", case=poll.second_fact)
    return None if loose_number(entry.member_number) else Message("no-member-number")


def add_voters(poll: Poll, actor: User | None, parsed: ParsedRoll, *, with_slips: bool = False) -> Preview:
    """Adds the good lines at one moment, and invites those voters if the poll is open. Doing it again adds nobody.

    `with_slips` also makes the codes of those who have no other way in.
    """
    with holding_roll(poll, room=len(parsed.entries)) as hold:
        preview = preview_voters(poll, parsed)
        if preview.bad and not (preview.new or preview.duplicates):
            line, text, _said, cause = preview.bad[0]
            raise Invalid("no_addresses", Message("nobody-added", line=line, text=text, cause=cause))
        if not preview.new:
            return preview
        key = server_key()
        rows = [_row(poll, entry, key, with_slips) for entry in preview.new]
        preview.slips = slips = write_voters(hold, rows)
        with hold.finishing():
            joined = set(hold.joined_since().exclude(identity="").values_list("identity", flat=True))
            for some in in_batches(joined):
                hold.hidden().filter(identity__in=some).delete()
            settle_size(poll)
            invite_new_voters(poll)
            log(poll, actor, "voters_added", first=rows[0]["number"], last=rows[-1]["number"])
            if slips:
                log(poll, actor, "codes_made", case="again", first=slips[0].voter.number, last=slips[-1].voter.number)
    # Those who put themselves on the roll meanwhile keep the rows that they made.
    late = {entry for entry, row in zip(preview.new, rows, strict=True) if row["identity"] in joined}
    preview.duplicates += [_duplicate(entry, Message("voter-on-roll"), Twin(entry, "email")) for entry in sorted(late)]
    preview.new = [entry for entry in preview.new if entry not in late] if late else preview.new
    return preview


def write_voters(hold: Hold, rows: Sequence[Row]) -> list[Handout]:
    """Numbers and stores them, hidden until the hold finishes. Returns a code for each that is `handed_out`."""
    if sum(row["handed_out"] for row in rows) > MAX_CODES:
        raise too_many_codes(MAX_CODES)
    _require_room(hold.poll, len(rows))
    for number, row in enumerate(rows, hold.row.first):
        row.update(poll_id=hold.poll.pk, number=number)
    made: list[Handout] = []

    def writes() -> Iterator[None]:
        for some in in_batches(rows):
            insert_rows(Voter, some, skip_taken=True)  # someone may have joined with one of these addresses
            if numbers := [row["number"] for row in some if row["handed_out"]]:
                made.extend(hand_out(list(Voter.stored.filter(poll=hold.poll, number__in=numbers))))
            yield

    hold.write(writes())
    note_growth(Voter, len(rows))
    note_growth(Credential, len(made))
    return made


def enrol(poll: Poll, voter: Voter) -> None:
    """Adds one who is not on the roll, ahead of any list that is being written. The caller has locked the roll."""
    _require_room(poll, 1)
    if voter.email:
        hidden_voters(poll).filter(email=voter.email).exclude(email="").delete()
    voter.poll_id, voter.number = poll.pk, last_number(poll) + 1
    voter.save()
    follow_roll(poll)


def settle_size(poll: Poll) -> None:
    """In the transaction in which the roll has grown."""
    _require_room(poll, 0)
    follow_roll(poll)


def hand_out(voters: list[Voter]) -> list[Handout]:
    return list(map(Handout, voters, issue_codes(voters)))


def too_many_codes(most: int) -> Invalid:
    return Invalid("invalid", _("Make from 1 to %s codes at a time.") % f"{most:,}")


@transaction.atomic
def revoke_voter(poll: Poll, actor: User | None, number: int) -> None:
    """Ends all of a voter's links and codes. A ballot that they have cast stays in the count."""
    lock_roll(poll)
    voter = numbered_voter(poll, number)
    end_credentials(voter, revoked=True)
    voter.mails.filter(status=Status.WAITING).update(status=Status.CANCELLED)
    follow_roll(poll)
    log(poll, actor, "voter_revoked", voter=voter.number)


@transaction.atomic
def remove_voter(poll: Poll, actor: User | None, number: int) -> None:
    """Once the poll is open, a voter can only be revoked, so that nobody vanishes from the roll unseen."""
    _lock_draft(poll)
    voter = numbered_voter(poll, number)
    log(poll, actor, "voter_removed", voter=voter.number)
    voter.delete()


def clear_roll(poll: Poll, actor: User | None) -> None:
    with holding_roll(poll) as hold, transaction.atomic():
        _lock_draft(poll)
        hold.hide_all()
        log(poll, actor, "roll_cleared")


def end_credentials(voter: Voter, **changes: bool | str) -> None:
    # The UPDATE comes first: it waits for a worker that is making this voter a link, which is then deleted too.
    Voter.objects.filter(pk=voter.pk).update(**changes)
    Credential.objects.filter(voter=voter).delete()


def _lock_draft(poll: Poll) -> None:
    lock_roll(poll)
    if poll.state != State.DRAFT:
        raise Conflict("frozen", _("Nobody can be taken off the roll once the poll has opened. Revoke their links."))


def _require_room(poll: Poll, more: int) -> None:
    # Every voter who joins comes here, and the last number is far quicker to find than the count.
    if last_number(poll, reserved=False) + more > MAX_VOTERS and poll.voters.count() + more > MAX_VOTERS:
        raise TooLarge("too_many_voters", Message("roll-too-long", limit=MAX_VOTERS))


def _row(poll: Poll, entry: Entry, key: Key, with_slips: bool) -> Row:
    return {name: getattr(entry, name) for name in STORED_AS_GIVEN} | {
        "identity": identity_of(poll, entry.email, entry.member_number),
        "second_fact": sealed_fact(key, poll.second_fact, entry.second_fact),
        "handed_out": with_slips and not (entry.email or entry.second_fact),
    }


def _duplicate(entry: Entry, reason: Message, twin: Twin) -> Fault:
    if twin.shared == "member_number":
        reason = Message("same-member-number", cause=reason, member_number=twin.entry.member_number)
    elif twin.shared == "name":
        reason = Message("same-name", cause=reason)
    if entry.weight != twin.entry.weight:
        reason = Message("weight-stays", cause=reason, weight=twin.entry.weight)
    return Fault(entry.line, entry.label, str(reason), reason.to_json())
