"""Who is casting a ballot."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.utils.translation import gettext as _

from polls.models import Access, Poll
from polls.models.roll import Voter
from polls.refusals import Conflict, Unidentified
from polls.roll.codes import digest_of


@dataclass(frozen=True)
class Participant:
    """By default, anyone who has the link."""

    id: str = ""
    name: str = ""  # stored beside the ballot, unless the poll is secret
    weight: float = 1.0
    has_voted: bool = False
    admit: Callable[[], None] | None = None  # records a first ballot inside its transaction, or refuses it


class WrongCode(Unidentified):
    """A guess, as far as the server can tell; see `guessing`."""

    def __init__(self) -> None:
        super().__init__("wrong_code", _("This code is not valid. Check it for typing slips, or ask for a new one."))


def identify(poll: Poll, code: str | None) -> Participant:
    """Changes nothing, so a mail scanner that follows a link spends no vote."""
    if poll.access == Access.LINK:
        return Participant()
    if not code:
        raise Unidentified("code_needed", _("This poll is for invited voters. Use your personal link or code."))
    voter = voter_with(code)
    if voter.poll_id != poll.pk:
        raise WrongCode
    name = voter.email or f"voter {voter.number}"
    return Participant(str(voter.pk), name, voter.weight, voter.voted, partial(_admit, voter.pk))


def voter_with(code: str) -> Voter:
    try:
        return Voter.objects.get(credentials__digest=digest_of(code), revoked=False, poll__access=Access.ROLL)
    except Voter.DoesNotExist:
        raise WrongCode from None


def _admit(voter_id: int) -> None:
    """One conditional UPDATE: of any number of casts by one voter, only one finds the row as it asks."""
    voter = Voter.objects.filter(pk=voter_id, revoked=False)
    if voter.filter(voted=False).update(voted=True):
        return
    if not voter.exists():
        raise WrongCode
    raise Conflict("already_voted", _("You have already voted. Only your receipt can change that ballot."))
