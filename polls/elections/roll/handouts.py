"""Codes that pass through an organiser's hands. Whoever holds one can vote with it, so each handout is logged."""

from collections.abc import Callable, Iterator
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict
from polls.core.log import log
from polls.elections.mail.queueing import invite_again, require_mail_server
from polls.elections.roll.holding import holding_roll
from polls.elections.roll.rules import lock_roll, require_changeable_roll
from polls.elections.roll.voters import (
    MAX_CODES,
    Handout,
    end_credentials,
    hand_out,
    numbered_voter,
    settle_size,
    too_many_codes,
    write_voters,
)
from polls.models import Poll
from polls.models.roll import Credential, Voter
from workqueue.pieces import in_batches, read_in_pieces, write_in_pieces
from workqueue.smtp import has_mail_server


def make_codes(poll: Poll, actor: User | None, count: int) -> list[Handout]:
    """Adds voters who have no address."""
    if not 1 <= count <= MAX_CODES:
        raise too_many_codes(MAX_CODES)
    with holding_roll(poll, room=count) as hold:
        made = write_voters(hold, [{"handed_out": True} for _number in range(count)])
        with hold.finishing():
            settle_size(poll)
            log(poll, actor, "codes_made", case="first", first=hold.row.first, last=hold.row.last)
    return made


def slip_holders(poll: Poll) -> QuerySet[Voter]:
    """Those who need a slip to vote."""
    return poll.voters.filter(email="", subject="", second_fact="", voted=False, revoked=False)


def without_slip(poll: Poll) -> QuerySet[Voter]:
    """A code that was never handed out is left over from a `make_slips` that did not finish."""
    return slip_holders(poll).filter(Q(handed_out=False) | ~Exists(Credential.objects.filter(voter=OuterRef("pk"))))


def make_slips(poll: Poll, actor: User | None, most: int = MAX_CODES) -> list[Handout]:
    """Codes for the first voters who have neither an address nor a code. Doing it again goes on to the next."""
    with holding_roll(poll) as hold:
        if not (numbers := list(without_slip(poll).values_list("number", flat=True)[:most])):
            raise Conflict("nobody", _("A code has been made for every voter without e-mail."))
        made: list[Handout] = []
        fresh = slip_holders(poll).filter(handed_out=False)
        hold.write(map(made.extend, (_replace_codes(fresh.filter(number__in=some)) for some in in_batches(numbers))))
        with hold.finishing():
            chosen = Q(number__range=(numbers[0], numbers[-1]))
            made += hand_out(list(without_slip(poll).filter(chosen, handed_out=True)))  # the few who were restored
            fresh.filter(chosen).update(handed_out=True)
            log(poll, actor, "codes_made", case="first", first=numbers[0], last=numbers[-1])
    return sorted(made, key=lambda each: each.voter.number)


def replace_slips(poll: Poll, actor: User | None, first: int, last: int, most: int = MAX_CODES) -> list[Handout]:
    """New codes for those who need a slip, from one number to another. Their earlier ones end."""
    require_changeable_roll(poll)
    holders = slip_holders(poll)
    if not (numbers := list(holders.filter(number__range=(first, last)).values_list("number", flat=True)[: most + 1])):
        raise Conflict("nobody", _("Nobody with these numbers is without e-mail and still to vote."))
    if len(numbers) > most:
        raise too_many_codes(most)
    note = partial(log, poll, actor, "codes_made", case="again", first=numbers[0], last=numbers[-1])
    return _hand_out_in_pieces(poll, holders, numbers, _replace_codes, note)


def download_links(poll: Poll, actor: User | None) -> list[Handout]:
    """A link for each address that has not voted, for organisers who must send the mail themselves."""
    require_changeable_roll(poll)
    if has_mail_server():
        raise Conflict("mail_server_set", _("This server mails the links itself, so that only the voters see them."))
    waiting = poll.voters.filter(voted=False, revoked=False).exclude(email="")
    if not (numbers := [number for (number,) in read_in_pieces(waiting, "number", "number")]):
        raise Conflict("nobody", _("No voter with an address still needs a link."))
    note = partial(log, poll, actor, "links_downloaded", count=len(numbers))
    return _hand_out_in_pieces(poll, waiting, numbers, lambda some: hand_out(list(some)), note)


@transaction.atomic
def replace_code(poll: Poll, actor: User | None, number: int) -> Handout:
    """Ends a voter's links and codes, and shows the organiser a new one. It grants no second vote."""
    lock_roll(poll)
    voter = _standing_voter(poll, number)
    end_credentials(voter, handed_out=True)
    log(poll, actor, "code_replaced", voter=voter.number)
    return hand_out([voter])[0]


@transaction.atomic
def mail_new_link(poll: Poll, actor: User | None, number: int) -> None:
    """Invites one voter again. Their earlier links go on working."""
    lock_roll(poll)
    voter = _standing_voter(poll, number)
    require_mail_server()
    if not voter.email:
        raise Conflict("no_address", _("This voter has no e-mail address. Make them a new code."))
    invite_again(poll, voter)
    log(poll, actor, "link_mailed", voter=voter.number)


def _standing_voter(poll: Poll, number: int) -> Voter:
    """A revoked voter may be on the roll a second time, so letting them back in is a step of its own."""
    voter = numbered_voter(poll, number)
    if voter.revoked:
        raise Conflict("revoked", _("This voter is revoked, so they get no link or code unless you restore them."))
    return voter


def _hand_out_in_pieces(
    poll: Poll,
    voters: QuerySet[Voter],
    numbers: list[int],
    issue: Callable[[QuerySet[Voter]], list[Handout]],
    note: Callable[[], None],
) -> list[Handout]:
    """Cut short, it is like an answer that was lost on the way: it is in the log, and asking again covers them all."""
    made: list[Handout] = []

    def writes() -> Iterator[None]:
        note()
        for some in in_batches(numbers):
            chosen = voters.filter(number__in=some)
            chosen.update(handed_out=True)
            made.extend(issue(chosen))
            yield

    write_in_pieces(writes(), partial(lock_roll, poll))
    return made


def _replace_codes(voters: QuerySet[Voter]) -> list[Handout]:
    Credential.objects.filter(voter__in=voters).delete()
    return hand_out(list(voters))
