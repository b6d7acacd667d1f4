"""The page that creates or edits a poll. Each kind names its forms and its template in a subclass."""

from typing import Any, Generic, TypeVar

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts.pages.frame import SignedIn
from accounts.refusals import Refusal
from polls.core.drafting import create_poll, update_poll
from polls.core.kind import Kind
from polls.core.lifecycle import open_poll
from polls.features import page_for_access
from polls.models import Poll
from polls.web.pages.organiser.fields import values_of
from polls.web.pages.organiser.question_form import BallotForm
from polls.web.pages.organiser.settings_form import SettingsForm
from tallying.engine.document import Json

Settings = TypeVar("Settings", bound=SettingsForm)
Asked = TypeVar("Asked", bound=BallotForm)


class Editor(Generic[Settings, Asked]):
    """A button named `reshape` adds or removes a part and shows the forms again, so none of it needs JavaScript."""

    template: str
    settings_form: type[Settings]

    def __init__(self, request: SignedIn, kind: Kind, poll: Poll | None = None) -> None:
        """`poll` is one that this user may edit."""
        self.request, self.user, self.kind, self.poll = request, request.user, kind, poll

    def respond(self, **context: Any) -> HttpResponse:
        if self.request.method == "POST":
            self._bind()
        else:
            self._show({}, self.saved_questions())
        if self.form.is_valid() and all(question.is_valid() for question in self.questions):
            try:
                return self._save()
            except Refusal as refusal:
                self.form.add_refusal(refusal)
        if "title" in self.form.fields:
            self.form.fields["title"].widget.attrs["placeholder"] = self.example_title()
        faulty = self.form.is_bound
        context |= {"editor": self, "poll": self.poll, "form": self.form, "faulty": faulty}
        return render(self.request, self.template, context, status=400 if faulty else 200)

    def example_title(self) -> str:
        return _("Where shall we eat?")

    def saved_questions(self) -> list[Json]:
        """What each question's form starts with."""
        return []

    def shown_questions(self, values: list[Json]) -> list[Asked]:
        return []

    def posted_questions(self, data: Any) -> list[Asked]:
        return []

    def reshaped(self, button: str) -> list[Json] | None:
        """The values with which to show the questions again, or None if the request is to save them."""
        return None

    def fields(self) -> Json:
        """For `create_poll` or `update_poll`."""
        return self.form.poll_fields()

    def start(self, poll: Poll) -> str:
        """Opens a new poll if nothing is left to wait for. Returns the URL name of the page to go on to."""
        if "draft" in self.request.POST:
            return "manage"
        if voters_page := page_for_access("VOTERS_PAGES", poll.access):
            messages.success(self.request, _("The poll is saved as a draft. Add its voters, then open it."))
            return voters_page
        if not poll.opens_at:
            open_poll(poll, self.user)
        return "manage"

    def update(self, poll: Poll) -> None:
        update_poll(poll, self.user, self.fields())

    def _show(self, settings: Json, questions: list[Json]) -> None:
        self.form = self.settings_form(user=self.user, poll=self.poll, initial=settings)
        self.questions = self.shown_questions(questions)

    def _bind(self) -> None:
        data = self.request.POST.copy()
        self.form = self.settings_form(data, user=self.user, poll=self.poll)
        self.questions = self.posted_questions(data)
        rows = [row for question in self.questions for row in question.rows]
        for row in rows:
            row.take_picture(self.form.organisation_chosen)
        if any(row.has_error("upload") for row in rows):
            return
        if (questions := self.reshaped(self.request.POST.get("reshape", ""))) is not None:
            self._show(values_of(self.form), questions)

    def _save(self) -> HttpResponse:
        if self.poll is None:
            with transaction.atomic():
                poll = create_poll(self.form.organisation_chosen, self.user, self.fields() | {"kind": self.kind.name})
                return redirect(self.start(poll), poll.pk)
        self.update(self.poll)
        messages.success(self.request, _("Your changes are saved."))
        return redirect(self.kind.pages.get("manage", "manage"), self.poll.pk)
