"""What the proofs share."""

from ipaddress import ip_address, ip_network

from django.utils.crypto import salted_hmac
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from accounts.refusals import Conflict, Forbidden
from polls.core.voting import require_open
from polls.elections.roll.identities import mailbox_of, untagged
from polls.elections.roll.voters import enrol
from polls.models import Access, Poll
from polls.models.roll import Voter
from tallying.box import lock_box
from wording import Message

IPV6_SUBSCRIBER_BITS = 64


def require_admitting(poll: Poll, access: Access) -> None:
    if poll.access != access:
        raise Conflict("other_proof", _("This poll does not admit voters in that way."))
    require_open(poll)


def lock_admissions(poll: Poll, access: Access) -> None:
    """Until the caller's transaction ends, so that simultaneous tries see one another, and none outlasts the close."""
    lock_box(poll.box)
    require_admitting(poll, access)


def require_domain(poll: Poll, email: str) -> None:
    if poll.domains and untagged(email).rpartition("@")[2] not in poll.domains:
        raise Forbidden("other_domain", Message("admitted-domains", domains=poll.domains))


def join_roll(poll: Poll, email: str, subject: str = "") -> Voter:
    """The voter with this subject or else this mailbox, who is added if there is none. The caller holds the lock."""
    identity = mailbox_of(email) if email else ""
    voter = poll.voters.filter(subject=subject).first() if subject else None
    if voter is None and identity:
        voter = poll.voters.filter(identity=identity).first()
    if voter is None:
        voter = Voter(email=email, identity=identity, subject=subject, joined=True, language=get_language())
        enrol(poll, voter)
    elif subject and not voter.subject:
        poll.voters.filter(pk=voter.pk).update(subject=subject)
    require_standing(voter)
    return voter


def require_standing(voter: Voter) -> None:
    if voter.revoked:
        raise Forbidden("revoked", _("The organisers have taken you off the roll. Ask them if that is a mistake."))


def network_of(poll: Poll, client: str) -> str:
    address = ip_address(client)
    if address.version == 6:
        client = str(address.ipv4_mapped or ip_network((int(address), IPV6_SUBSCRIBER_BITS), strict=False))
    return salted_hmac(f"network {poll.pk}", client, algorithm="sha256").hexdigest()
