"""Who is casting a ballot."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.refusals import Conflict, Unidentified
from polls.core.codes import digest_of
from polls.models import Access, Poll
from polls.models.poll import WITH_ROLL
from tallying.box.rows import marks_for, rows_changed, run

_HOLDERS_QUERY = f"""
    SELECT digest, polls_voter.id, poll_id, number, email, weight, voted, district FROM polls_credential
    JOIN polls_voter ON polls_voter.id = voter_id JOIN polls_poll ON polls_poll.id = poll_id
    WHERE NOT revoked AND access IN ({marks_for(WITH_ROLL)})
"""
_MARK = "UPDATE polls_voter SET voted = TRUE WHERE NOT voted AND NOT revoked AND weight = %s"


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
    digest: str = field(default="", compare=False)  # of the code that they came with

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


def identify(poll: Poll, code: str | None, holders: Mapping[str, Holder] | None = None) -> Participant:
    """Changes nothing, so a mail scanner that follows a link spends no vote. `holders` spares it the query."""
    if poll.access == Access.LINK:
        return Participant()
    if not code:
        raise Unidentified("code_needed", _("This poll is for the voters on its roll. Use your personal link or code."))
    voter = voter_with(code) if holders is None else holders.get(code)
    if not voter or voter.poll_id != poll.pk:
        raise WrongCode
    name = voter.email or f"voter {voter.number}"
    return Participant(str(voter.id), name, voter.weight, bool(voter.voted), voter.district, voter.digest)


def voter_with(code: str) -> Holder:
    if holder := holders_of([code]).get(code):
        return holder
    raise WrongCode


def holders_of(codes: Collection[str]) -> dict[str, Holder]:
    """By code, for those that are valid."""
    if not (digests := {code: digest_of(code) for code in codes}):
        return {}
    rows = run(f"{_HOLDERS_QUERY} AND digest IN ({marks_for(digests)})", *WITH_ROLL, *digests.values())
    found = {holder.digest: holder for holder in map(Holder._make, rows)}
    return {code: found[digest] for code, digest in digests.items() if digest in found}


def admit(voters: Mapping[str, Participant]) -> list[str]:
    """Marks them as having voted, inside their casts' transaction, and returns the keys of those who may not.

    They were read before the box was locked. Since then they may have voted, or their code or weight changed.
    """
    if len(voters) > 1:
        with transaction.atomic():
            if _mark(voters.values()) == len(voters):
                return []
            transaction.set_rollback(True)
    return [key for key, voter in voters.items() if not _mark([voter])]


def _mark(voters: Collection[Participant]) -> int:
    """A conditional UPDATE: of any number of casts by one voter, only one finds the row as it asks."""
    marked = 0
    for weight in {voter.weight for voter in voters}:
        digests = [voter.digest for voter in voters if voter.weight == weight]
        holding = f"id IN (SELECT voter_id FROM polls_credential WHERE digest IN ({marks_for(digests)}))"
        marked += rows_changed(f"{_MARK} AND {holding}", weight, *digests)
    return marked
