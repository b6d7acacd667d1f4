"""Who is casting a ballot."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from django.utils.translation import gettext as _

from accounts.refusals import Conflict, Unidentified
from polls.core.codes import digest_of
from polls.models import Access, Poll
from polls.models.poll import WITH_ROLL
from polls.models.roll import Voter
from tallying.box.groups import Groups
from tallying.box.rows import changes_a_row, marks_for, run

_HOLDERS_QUERY = f"""
    SELECT digest, polls_voter.id, poll_id, number, email, weight, voted, district FROM polls_credential
    JOIN polls_voter ON polls_voter.id = voter_id JOIN polls_poll ON polls_poll.id = poll_id
    WHERE NOT revoked AND access IN ({marks_for(WITH_ROLL)})
"""
_ADMIT = """
    UPDATE polls_voter SET voted = TRUE
    WHERE id = (SELECT voter_id FROM polls_credential WHERE digest = %s) AND NOT revoked AND NOT voted AND weight = %s
"""


class Holder(NamedTuple):
    """The voter on a roll who holds a code."""

    digest: str
    id: int
    poll_id: str
    number: int
    email: str
    weight: float
    voted: bool
    district: str


@dataclass(frozen=True)
class Participant:
    """By default, anyone who has the link."""

    id: str = ""
    name: str = ""  # stored beside the ballot, unless the poll is secret
    weight: float = 1.0
    has_voted: bool = False
    district: str = ""  # where the roll gives one
    # Records a first ballot inside its transaction, or refuses it.
    admit: Callable[[], None] | None = field(default=None, compare=False)

    @property
    def is_yet_to_vote(self) -> bool:
        """Until then, their weight can be corrected."""
        return bool(self.id) and not self.has_voted


class Reweighted(Conflict):
    def __init__(self) -> None:
        super().__init__("reweighted", _("Your weight was corrected just as you voted. Send your ballot again."))


class WrongCode(Unidentified):
    """A guess, as far as the server can tell; see `guessing`."""

    def __init__(self) -> None:
        super().__init__("wrong_code", _("This code is not valid. Check it for typing slips, or ask for a new one."))


def identify(poll: Poll, code: str | None) -> Participant:
    """Changes nothing, so a mail scanner that follows a link spends no vote."""
    if poll.access == Access.LINK:
        return Participant()
    if not code:
        raise Unidentified("code_needed", _("This poll is for the voters on its roll. Use your personal link or code."))
    voter = voter_with(code)
    if voter.poll_id != poll.pk:
        raise WrongCode
    name = voter.email or f"voter {voter.number}"
    return Participant(str(voter.id), name, voter.weight, bool(voter.voted), voter.district, partial(_admit, voter))


def voter_with(code: str) -> Holder:
    if holder := _HOLDERS.join(None, digest_of(code)):
        return holder
    raise WrongCode


def _holders_of(_key: None, digests: list[str]) -> list[Holder | None]:
    rows = run(f"{_HOLDERS_QUERY} AND digest IN ({marks_for(digests)})", *WITH_ROLL, *digests)
    found = {holder.digest: holder for holder in map(Holder._make, rows)}
    return [found.get(digest) for digest in digests]


_HOLDERS = Groups(_holders_of)


def _admit(read: Holder) -> None:
    """One conditional UPDATE: of any number of casts by one voter, only one finds the row as it asks.

    The voter was `read` before the box was locked, so their code may since have ended, or their weight changed.
    """
    if changes_a_row(_ADMIT, read.digest, read.weight):
        return
    if not (now := Voter.objects.filter(credentials__digest=read.digest, revoked=False).first()):
        raise WrongCode
    if not now.voted:
        raise Reweighted
    raise Conflict("already_voted", _("You have already voted. Only your receipt can change that ballot."))
