"""A poll's overview, from which it is shared, previewed, opened, closed and put away."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from accounts.models import Role
from accounts.refusals import Conflict, Invalid
from polls.core import drafting, lifecycle
from polls.core.access import is_on_team, managed_poll
from polls.core.kinds import kind_of
from polls.core.languages import for_voters
from polls.core.receipts import new_receipt
from polls.core.roll import eligible_voters
from polls.core.rulebooks import rules_of
from polls.core.schedule import why_not_opened
from polls.models import Poll
from polls.web.pages.ballot.paper import Paper
from polls.web.pages.base import is_loopback
from tallying.models import MIN_SECRET_BALLOTS


def manage(request: HttpRequest, poll_id: str) -> HttpResponse:
    poll = managed_poll(request.user, poll_id, Role.OBSERVER)
    kind = kind_of(poll)
    if own_page := kind.pages.get("manage"):
        return redirect(own_page, poll.pk)
    context: dict[str, Any] = {"poll": poll, "voters": eligible_voters(poll)}
    if "turnout" in request.GET:
        return render(request, "web/organiser/turnout.html", context)
    context |= {
        "kind": kind,
        "not_opened": why_not_opened(poll),
        "questions": _outline(poll),
        "may_organise": is_on_team(request.user, poll.pk, Role.ORGANISER),
        "is_loopback": is_loopback(poll.vote_url),
        "least_secret_ballots": MIN_SECRET_BALLOTS,
    }
    return render(request, "web/organiser/overview.html", context | kind.panel_context(poll, None))


@for_voters
def preview(request: HttpRequest, poll_id: str) -> HttpResponse:
    """The real ballot, checked as a voter's is, and never cast."""
    poll = managed_poll(request.user, poll_id, Role.OBSERVER)
    if own_page := kind_of(poll).pages.get("vote"):
        return redirect(own_page, poll.pk)
    paper = Paper(poll, new_receipt(), request.POST)
    context: dict[str, Any] = {"poll": poll, "paper": paper}
    if request.method == "POST" and request.POST.get("step") != "review":
        try:
            context["accepted"] = bool(paper.answers())
        except Invalid as fault:
            context["fault"] = fault.detail
    return render(request, "web/ballot/preview.html", context)


def _outline(poll: Poll) -> list[dict[str, Any]]:
    """What is asked, and what decides it."""
    return [
        {
            "title": question.title,
            "labels": [option.label for option in question.options.all() if not option.withdrawn],
            "rules": rules_of(question, question.options.all()),
            "seats": question.seats,
        }
        for question in poll.questions.prefetch_related("options")
    ]


def _action(name: str, act: Callable[..., Poll | None], done: Any, *, asks_first: bool = False) -> URLPattern:
    """A POST acts. A GET shows the page that asks first, if there is one."""

    def view(request: HttpRequest, poll_id: str) -> HttpResponse:
        poll = managed_poll(request.user, poll_id)
        if request.method == "POST":
            try:
                poll = act(poll, request.user) or poll
                messages.success(request, done(poll) if callable(done) else done)
            except (Conflict, Invalid) as refusal:
                messages.error(request, refusal.detail)
        elif asks_first:
            context = {"poll": poll, "least_secret_ballots": MIN_SECRET_BALLOTS}
            return render(request, f"web/organiser/{name}.html", context)
        return redirect("dashboard") if poll.deleted else redirect("manage", poll.pk)

    return path(f"polls/<slug:poll_id>/{name}/", view, name=f"{name}_poll")


urlpatterns = [
    path("polls/<slug:poll_id>/overview/", manage, name="manage"),
    path("polls/<slug:poll_id>/preview/", preview, name="preview"),
    _action("open", lifecycle.open_poll, _("The poll is open.")),
    _action("reopen", lifecycle.open_poll, _("The poll is open."), asks_first=True),
    _action("close", lifecycle.close_poll, lifecycle.how_closing_went, asks_first=True),
    _action("duplicate", drafting.duplicate_poll, _("This is the copy, as a draft without voters or ballots.")),
    _action("archive", lifecycle.archive_poll, _("The poll is archived. Its links still work.")),
    _action("restore", partial(lifecycle.archive_poll, archived=False), _("The poll is back on the dashboard.")),
    _action("delete", lifecycle.delete_poll, _("The poll is deleted."), asks_first=True),
]
