"""A job's leaderboard: live for its team, and the published copy for anyone who has its address."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.cache import get_conditional_response
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.models import Role
from accounts.pages.frame import SignedIn, redirect_saying
from accounts.refusals import Conflict
from polls.core.access import is_on_team, managed_poll
from polls.core.kinds import words_for
from polls.crowd import publishing
from polls.crowd.job import criterion_named, estimate_of, job_of, publication_of
from polls.models import Poll
from polls.web.pages.base import fields_of, is_personal, public_page, version_of
from tallying.engine.document import Json
from tallying.models import State
from tallying.recount.results import document_version
from tallying.report.leaderboard import LeaderboardReport
from wording import Message


@require_safe
@never_cache
def live_leaderboard(request: SignedIn, poll_id: str) -> HttpResponse:
    poll = job_of(managed_poll(request.user, poll_id, Role.OBSERVER)).poll
    publication = publication_of(poll)
    published_at = publication and publication.published_at
    version = version_of(document_version(poll.box), poll.box.revision, poll.state, published_at)
    if unchanged := get_conditional_response(request, version):
        return unchanged
    estimate = estimate_of(poll)
    current = estimate.revision >= poll.box.revision
    context: Json = {"poll": poll, "version": "" if current and poll.state == State.CLOSED else version}
    context |= {"current": current, "error": estimate.error}
    context["may_organise"] = is_on_team(request.user, poll.pk, Role.ORGANISER)
    if estimate.leaderboard:
        context |= _board(request, poll, estimate.leaderboards)
    if publication:
        context |= {"publication": publication, "address": publishing.address_of(publication)}
        context["outdated"] = publication.leaderboard != estimate.leaderboards
    return render(request, "crowd/leaderboard/live.html", context)


@require_POST
def publish(request: SignedIn, poll_id: str) -> HttpResponse:
    try:
        publishing.publish_leaderboard(managed_poll(request.user, poll_id), request.user)
    except Conflict as refusal:
        messages.error(request, refusal.detail)
        return redirect("leaderboard", poll_id)
    return redirect_saying(request, _("The leaderboard is published."), "leaderboard", poll_id)


@require_POST
def withdraw(request: SignedIn, poll_id: str) -> HttpResponse:
    publishing.withdraw_leaderboard(managed_poll(request.user, poll_id), request.user)
    return redirect_saying(request, _("The published leaderboard is withdrawn."), "leaderboard", poll_id)


@require_safe
@never_cache
@login_not_required
def published_leaderboard(request: HttpRequest, publication_id: str) -> HttpResponse:
    """The template is not given the poll, so that nothing on the page can lead to it."""
    publication = publishing.publication_at(publication_id)
    poll = publication.job.poll

    def page(reader: HttpRequest) -> HttpResponse:
        context = {"title": poll.title, "remark": _remark(poll), "published_at": publication.published_at}
        context |= {"publication_id": publication.pk, "time_zone": poll.time_zone}
        context |= _board(reader, poll, publication.leaderboard)
        return render(reader, "crowd/leaderboard/published.html", context)

    if is_personal(request, {"criterion", "category", "length", "elo"}):
        return page(request)
    return public_page(request, page, publication.published_at, fields_of(poll))


def _board(request: HttpRequest, poll: Poll, leaderboards: Json) -> Json:
    asked = request.GET
    criterion = criterion_named(poll, asked.get("criterion"))
    leaderboard = leaderboards.get("criteria", {}).get(criterion, leaderboards)
    view: Json = {"category": asked.get("category", ""), "without_length": "length" in asked, "elo": "elo" in asked}
    subject = " · ".join(filter(None, [poll.title, criterion, _remark(poll)]))
    report = LeaderboardReport(leaderboard, **view, subject=subject)
    return {"report": report, "criteria": poll.setup["criteria"], "criterion": criterion}


def _remark(poll: Poll) -> str:
    return words_for(poll).say(Message("simulated-badge")) if poll.simulated else ""


urlpatterns = [
    path("jobs/<slug:poll_id>/leaderboard/", live_leaderboard, name="leaderboard"),
    path("jobs/<slug:poll_id>/leaderboard/publish/", publish, name="publish_leaderboard"),
    path("jobs/<slug:poll_id>/leaderboard/withdraw/", withdraw, name="withdraw_leaderboard"),
    path("leaderboards/<slug:publication_id>/", published_leaderboard, name="published_leaderboard"),
]
