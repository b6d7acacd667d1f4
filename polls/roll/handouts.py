"""Codes that pass through an organiser's hands. Whoever holds one can vote with it, so each handout is logged."""

from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.mail import has_mail_server
from accounts.models import User
from polls.mail.queueing import invite_again, require_mail_server
from polls.models import Poll
from polls.models.roll import Status, Voter
from polls.refusals import Conflict, Invalid
from polls.roll.codes import issue_codes, personal_link
from polls.roll.rules import lock_roll
from polls.roll.voters import end_credentials, enrol, log_roll, numbered_voter

MAX_CODES = 20_000


class Handout(NamedTuple):
    voter: Voter
    code: str

    @property
    def link(self) -> str:
        return personal_link(self.code)


@transaction.atomic
def make_codes(poll: Poll, actor: User | None, count: int) -> list[Handout]:
    """Adds voters who have no address."""
    if not 1 <= count <= MAX_CODES:
        raise Invalid("invalid", _("Make from 1 to %s codes at a time.") % f"{MAX_CODES:,}")
    lock_roll(poll)
    voters = enrol(poll, [Voter(handed_out=True) for _number in range(count)])
    log_roll(poll, actor, "codes_made", _("Made codes for voters %(first)d to %(last)d in “%(title)s”."), voters)
    return _hand_out(voters)


@transaction.atomic
def download_links(poll: Poll, actor: User | None) -> list[Handout]:
    """A link for each address that has not voted, for organisers who must send the mail themselves."""
    lock_roll(poll)
    if has_mail_server():
        raise Conflict("mail_server_set", _("This server mails the links itself, so that only the voters see them."))
    waiting = poll.voters.filter(voted=False, revoked=False).exclude(email="")
    if not (voters := list(waiting)):
        raise Conflict("nobody", _("No voter with an address still needs a link."))
    waiting.update(handed_out=True)
    log_roll(poll, actor, "links_downloaded", _("Downloaded personal links for “%(title)s”: %(voters)d."), voters)
    return _hand_out(voters)


@transaction.atomic
def replace_code(poll: Poll, actor: User | None, number: int) -> Handout:
    """Ends a voter's links and codes, and shows the organiser a new one. It grants no second vote."""
    lock_roll(poll)
    voter = numbered_voter(poll, number)
    end_credentials(voter, revoked=False, handed_out=True)
    voter.mails.filter(status=Status.WAITING).update(status=Status.CANCELLED)
    log_roll(poll, actor, "code_replaced", _("Made a new code for voter %(first)d in “%(title)s”."), [voter])
    return _hand_out([voter])[0]


@transaction.atomic
def mail_new_link(poll: Poll, actor: User | None, number: int) -> None:
    """Invites one voter again, even one who was revoked. Links that were revoked stay so."""
    lock_roll(poll)
    require_mail_server()
    voter = numbered_voter(poll, number)
    if not voter.email:
        raise Conflict("no_address", _("This voter has no e-mail address. Make them a new code."))
    poll.voters.filter(pk=voter.pk).update(revoked=False)
    invite_again(poll, voter)
    log_roll(poll, actor, "link_mailed", _("Asked to mail voter %(first)d a new link for “%(title)s”."), [voter])


def _hand_out(voters: list[Voter]) -> list[Handout]:
    return list(map(Handout, voters, issue_codes(voters)))
