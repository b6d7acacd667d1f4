"""Admits whoever confirms an address. Asking never looks at the roll, so its answer cannot tell who is on it."""

from collections.abc import Callable
from datetime import timedelta
from functools import cache, partial

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.refusals import Invalid, TooFast
from polls.core.admission import require_means_of_proof
from polls.core.codes import digest_of, new_code
from polls.core.identity import WrongCode
from polls.core.languages import speaking
from polls.elections.admission.joining import join_roll, lock_admissions, network_of, require_domain
from polls.elections.mail.letters import Letters
from polls.elections.roll.identities import mailbox_of, untagged
from polls.elections.roll.reading import Entry, checked_entry
from polls.models import Access, Poll
from polls.models.admission import Application
from polls.models.roll import Credential
from tallying.formats import FileError
from workqueue.outbox import take_turn

BETWEEN_MAILS = timedelta(minutes=10)
MAILS_A_DAY = 3  # to one mailbox
UNCONFIRMED_AN_HOUR = 1_000  # from one network; a hall confirms as it goes
# With these, a server at an allowed domain may pass the mail on to any other.
ROUTING_SIGNS = frozenset("%!")


@transaction.atomic
def apply_for_link(poll: Poll, typed: str, client: str) -> None:
    """Queues a link, unless this mailbox has had one lately. Its earlier links go on working."""
    lock_admissions(poll, Access.EMAIL)
    require_means_of_proof(poll)
    email = _checked_address(typed)
    require_domain(poll, email)
    now, identity, network = timezone.now(), mailbox_of(email), network_of(poll, client)
    unconfirmed = poll.applications.filter(network=network, at__gt=now - timedelta(hours=1), confirmed=False)
    if unconfirmed.count() >= UNCONFIRMED_AN_HOUR:
        raise TooFast("too_many_requests", _("Too many links have been asked for from your network. Try again later."))
    today = poll.applications.filter(identity=identity, at__gt=now - timedelta(days=1))
    if today.count() < MAILS_A_DAY and not today.filter(at__gt=now - BETWEEN_MAILS).exists():
        language = translation.get_language() or settings.LANGUAGE_CODE
        poll.applications.create(identity=identity, network=network, email=email, language=language)


def application_with(poll: Poll, code: str) -> Application | None:
    return poll.applications.filter(digest=digest_of(code), confirmed=False).first()


@transaction.atomic
def confirm_address(poll: Poll, code: str) -> None:
    """Puts the address on the roll, and makes the mailed code that voter's. Doing it again does nothing."""
    lock_admissions(poll, Access.EMAIL)
    if application := application_with(poll, code):
        Credential.objects.create(digest=application.digest, voter=join_roll(poll, application.email))
        poll.applications.filter(pk=application.pk).update(confirmed=True)
    elif not Credential.objects.filter(digest=digest_of(code), voter__poll=poll).exists():
        raise WrongCode


def unconfirmed_addresses(poll: Poll) -> int:
    waiting = poll.applications.exclude(identity__in=poll.voters.values("identity"))
    return waiting.values("identity").distinct().count()


def mail_links() -> None:
    applications = Application.objects.select_related("poll__box", "poll__organisation")
    take_turn(applications, partial(_write, cache(Letters)), _keep_links)


def _write(letters_of: Callable[[Poll], Letters], application: Application) -> EmailMessage | None:
    poll, code = application.poll, new_code()
    # A mail that seemed to fail may have arrived, and been confirmed.
    if application.confirmed or not poll.box.takes_ballots:
        return None
    application.digest = digest_of(code)
    link = f"{settings.RANKWELL_URL}{reverse('confirm_address', args=[poll.pk])}?code={code}"
    with speaking(application.language):
        return letters_of(poll).write_confirmation(application.email, link)


def _keep_links(applications: list[Application]) -> list[Application]:
    unconfirmed = Application.objects.filter(confirmed=False)
    return [each for each in applications if unconfirmed.filter(pk=each.pk).update(digest=each.digest)]


def _checked_address(typed: str) -> str:
    """Without its tag: where a server knows no tags, a stranger could else use up the mails of the mailbox."""
    try:
        email = checked_entry(Entry(1, typed)).email
    except FileError:
        email = ""
    if not email or ROUTING_SIGNS.intersection(email) or not untagged(email).isascii():
        raise Invalid("invalid_address", _("That is not an e-mail address. Check it for typing slips."))
    return untagged(email)
