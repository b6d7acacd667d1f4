"""Puts voters' mail through the outbox. Organisations take turns, and so do the polls of each."""

import random
import time
from collections import defaultdict
from functools import cached_property

from django.core.mail import EmailMessage
from django.db.models import Exists, OuterRef

from polls.core.codes import keep_codes, new_code
from polls.elections.mail.letters import Letters
from polls.models import Poll, Visibility
from polls.models.roll import Mail, Purpose, Voter
from workqueue.outbox import due, take_turn

# Then the lane's other sweeps run, which send the mail that somebody is waiting for.
SWEEP_SECONDS = 1.0

# When each organisation and each poll last had a turn in this worker. A new worker draws the order by lot, so that
# under a tight limit, where each worker has room for one turn, the same poll does not always get it.
_served_at: dict[int | str, float] = defaultdict(lambda: -random.random())


def deliver_waiting() -> None:
    deadline = time.monotonic() + SWEEP_SECONDS
    with_mail = Exists(due(Mail.objects.all()).filter(poll=OuterRef("pk")))
    polls = list(Poll.objects.filter(with_mail).only("organisation"))
    while polls:
        poll = min(polls, key=lambda each: (_served_at[each.organisation_id], _served_at[each.pk]))
        mailing = Mailing(poll.pk)
        if take_turn(poll.mails.select_related("voter"), mailing.write, mailing.keep_links, for_roll=True):
            _served_at[poll.organisation_id] = _served_at[poll.pk] = time.monotonic()
        else:
            polls.remove(poll)
        if time.monotonic() > deadline:
            return


class Mailing:
    """One turn of a poll's mail."""

    def __init__(self, poll_id: str) -> None:
        self.poll_id = poll_id
        self.codes: dict[Mail, str] = {}

    @cached_property
    def letters(self) -> Letters:
        """Read for each batch, as a close or a countback may queue mail while the turn lasts."""
        return Letters(Poll.objects.select_related("box", "organisation").get(pk=self.poll_id))

    def write(self, mail: Mail) -> EmailMessage | None:
        if not self._is_needed(mail):
            return None
        if mail.purpose != Purpose.RESULT:
            self.codes[mail] = new_code()
        return self.letters.write(mail.purpose, mail.voter, self.codes.get(mail))

    def keep_links(self, mails: list[Mail]) -> list[Mail]:
        # Under the voters' locks, so that revoking one cannot miss the link that is kept here.
        voters = Voter.objects.filter(pk__in=[mail.voter_id for mail in mails], revoked=False).order_by()
        addresses = dict(voters.select_for_update(no_key=True, skip_locked=True).values_list("pk", "email"))
        going = [mail for mail in mails if addresses.get(mail.voter_id) == mail.voter.email]
        linked = [mail for mail in going if mail in self.codes]
        keep_codes([mail.voter for mail in linked], [self.codes[mail] for mail in linked])
        self.__dict__.pop("letters", None)
        return going

    def _is_needed(self, mail: Mail) -> bool:
        if mail.voter.revoked:
            return False
        if mail.purpose == Purpose.RESULT:
            return self.letters.record is not None and self.letters.poll.results != Visibility.ORGANISERS
        return self.letters.poll.box.takes_ballots and not (mail.voter.voted and mail.purpose == Purpose.REMINDER)
