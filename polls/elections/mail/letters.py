"""The text of each mail."""

from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from polls.core.codes import personal_link
from polls.core.history import lot_of
from polls.core.languages import speaking, written_moment
from polls.core.look import brand_of
from polls.core.rulebooks import rules_of
from polls.core.terms import stored_record
from polls.core.translations import shown, shown_document, shown_record
from polls.elections.countbacks import countbacks_of
from polls.models import Poll
from polls.models.record import Record
from polls.models.roll import Purpose, Voter
from tallying.engine.names import tidy
from tallying.report import Report
from tallying.report.countback import Account, account_of
from wording.values import isolated, joined


class Letters:
    """Reads once what all of a poll's mails share."""

    def __init__(self, poll: Poll) -> None:
        self.poll, self.record, self.brand = poll, stored_record(poll), brand_of(poll.organisation_id)
        self._contexts: dict[str, dict[str, Any]] = {}

    @property
    def context(self) -> dict[str, Any]:
        """In the language that is being spoken."""
        if get_language() not in self._contexts:
            self._contexts[get_language()] = self._read_context()
        return self._contexts[get_language()]

    def write_confirmation(self, address: str, link: str) -> EmailMessage:
        """It holds nothing that the asker typed, so the form carries no message to a stranger."""
        personal = {"link": link, "purpose": Purpose.INVITATION, "asked": True}
        text = render_to_string("elections/mail/invitation.txt", self.context | personal)
        return self.brand.letter(address, tidy(_("Your vote: %s") % self.context["title"]), text)

    def write(self, purpose: str, voter: Voter, code: str | None) -> EmailMessage:
        with speaking(voter.language or self.poll.language):
            return self._write(purpose, voter, code)

    def _write(self, purpose: str, voter: Voter, code: str | None) -> EmailMessage:
        if purpose == Purpose.RESULT and self.context["countbacks"]:
            text = render_to_string("elections/mail/countback.txt", self.context | {"voter": voter})
            return self.brand.letter(voter.email, tidy(_("Countback: %s") % self.context["title"]), text)
        replaces = self.record and self.record.summary["supersedes"]
        subjects: dict[str, str] = {
            Purpose.INVITATION: _("Your vote: %s"),
            Purpose.REMINDER: _("Reminder to vote: %s"),
            Purpose.RESULT: _("Result, replacing the earlier one: %s") if replaces else _("Result: %s"),
        }
        personal: dict[str, Any] = {"voter": voter, "purpose": purpose}
        if code:
            personal |= {"code": isolated(code), "link": personal_link(code)}
        template = "elections/mail/result.txt" if purpose == Purpose.RESULT else "elections/mail/invitation.txt"
        subject = tidy(subjects[purpose] % self.context["title"])
        return self.brand.letter(voter.email, subject, render_to_string(template, self.context | personal))

    def _read_context(self) -> dict[str, Any]:
        poll, closes_at = self.poll, self.poll.box.closes_at
        result = self.record and shown_document(self.record.summary["result"], poll)
        return {
            "poll": poll,
            "title": shown(poll.title, poll),
            "organisation": poll.organisation.name,
            "deadline": closes_at and written_moment(closes_at, poll.time_zone),
            "methods": joined(list(dict.fromkeys(rules_of(question, ()).title for question in poll.questions.all()))),
            "commitment": lot_of(poll)["commitment"],
            "record_url": settings.RANKWELL_URL + reverse("record", args=[poll.pk]),
            "record": self.record,
            "report": result and Report(result, currency=poll.currency),
            "countbacks": self._countbacks() if self.record else [],
        }

    def _countbacks(self) -> list[tuple[Record, Account, str]]:
        """All of them, since each takes the place of any result mail that still waits."""
        return [
            (
                each,
                account_of(shown_record(each.summary, self.poll)),
                settings.RANKWELL_URL + reverse("countback", args=[self.poll.pk, each.edition]),
            )
            for each in countbacks_of(self.poll)
        ]
