"""The results page, its figures, and the view for a meeting room."""

from functools import partial
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.models import Role
from accounts.refusals import Missing
from polls.core.access import is_on_team, linked_poll, managed_poll, why_hidden
from polls.core.kinds import kind_of, words_for
from polls.core.languages import for_voters, in_english, speak_english
from polls.core.look import brand_of
from polls.core.results import results_of
from polls.core.roll import eligible_voters
from polls.core.translations import in_readers_language, shown_document
from polls.models import Poll
from polls.web.pages.ballot.cookies import is_marked, mark_as_voted, standing_of
from polls.web.pages.base import fields_of, is_embedded, is_loopback, is_personal, public_page, version_of
from polls.web.renderings import SAME_FOR_ALL
from tallying.box.rows import run
from tallying.engine.document import Json
from tallying.formats.sheets import write_rows
from tallying.models import State
from tallying.recount.results import document_version
from tallying.report import Figure
from tallying.report.export import RESULT_CONTENT_TYPES
from tallying.report.paging import PagedReport, RoomReport
from tallying.report.result import UNCUT, WHOLE, Limits
from wording import Message

Standing = dict[str, bool]
AUDIENCE: Standing = {"on_team": False, "has_voted": False}
_RECORDS = "SELECT id FROM polls_record WHERE poll_id = %s ORDER BY id"


@login_not_required
@require_safe
@never_cache
def results(request: HttpRequest, poll_id: str) -> HttpResponse:
    return results_page(request, linked_poll(poll_id))


def results_page(request: HttpRequest, poll: Poll) -> HttpResponse:
    """Who may read is decided for each request. Only then may a reader get the page that others got."""
    standing = _reader(request, poll)
    public = not (standing["on_team"] or is_personal(request, {"page"}))
    hidden, version = _version(poll, standing, public=public)
    voting_would_show = hidden != why_hidden(poll, on_team=False, has_voted=True) and not is_embedded(request)
    request.META[SAME_FOR_ALL] = public and not voting_would_show

    def page(reader: HttpRequest) -> HttpResponse:
        shown = _shown(reader, poll, standing, hidden, version)
        shown["on_team"] = standing["on_team"]
        shown["may_organise"] = standing["on_team"] and is_on_team(reader.user, poll.pk, Role.ORGANISER)
        panels = {} if hidden else kind_of(poll).panel_context(poll, shown["document"])
        return render(reader, "web/results/page.html", panels | shown)

    response = get_conditional_response(request, version)
    if response is None:
        response = public_page(request, page, version, *_around_the_count(poll)) if public else page(request)
        response.status_code = 403 if hidden else 200
    response["ETag"] = version
    if standing["has_voted"] and not is_marked(request, poll):
        mark_as_voted(response, poll)
    return response


@for_voters
@require_safe
@never_cache
def room(request: HttpRequest, poll_id: str) -> HttpResponse:
    """An organiser opens it, but everyone in the room sees it: so it shows what someone yet to vote may see."""
    poll = managed_poll(request.user, poll_id, Role.OBSERVER)
    hidden, version = _version(poll, AUDIENCE, also_on=poll.box.ballots)
    if unchanged := get_conditional_response(request, version):
        return unchanged
    shown = _shown(request, poll, AUDIENCE, hidden, version)
    if not hidden:
        document = shown_document(shown["document"], poll)
        reword = partial(kind_of(poll).reword, poll, for_team=False)
        shown["report"] = RoomReport(document, currency=poll.currency, page=request.GET.get("page"), reword=reword)
    shown |= {"voters": eligible_voters(poll), "is_loopback": is_loopback(poll.vote_url)}
    return render(request, "web/results/room.html", shown)


@login_not_required
@require_safe
@never_cache
def whole_figure(request: HttpRequest, poll_id: str, number: int, name: str) -> HttpResponse:
    poll = linked_poll(poll_id)
    return render(request, "web/results/figure.html", {"poll": poll, "figure": _figure(request, poll, number, name)})


@login_not_required
@require_safe
@never_cache
def chart(request: HttpRequest, poll_id: str, number: int, name: str) -> HttpResponse:
    figure = _figure(request, linked_poll(poll_id), number, name)
    if not figure.drawing:
        raise _no_such_figure()
    headers = {"Content-Disposition": content_disposition_header(True, f"{figure.name}.svg")}
    return HttpResponse(figure.svg(), content_type="image/svg+xml; charset=utf-8", headers=headers)


@in_english
@login_not_required
@require_safe
@never_cache
def figure_table(request: HttpRequest, poll_id: str, number: int, name: str) -> HttpResponse:
    figure = _figure(request, linked_poll(poll_id), number, name, UNCUT)
    headers = {"Content-Disposition": content_disposition_header(True, f"{figure.name}.csv")}
    rows = [[figure.title, figure.subject], *figure.rows()]
    return HttpResponse(write_rows(rows, "csv"), content_type=RESULT_CONTENT_TYPES["csv"], headers=headers)


def _reader(request: HttpRequest, poll: Poll) -> Standing:
    """For the team, the results are a tab among the organisers' pages."""
    standing = standing_of(request, poll)
    if standing["on_team"]:
        speak_english()
    return standing


def _version(poll: Poll, standing: Standing, also_on: Any = None, *, public: bool = False) -> tuple[str, str]:
    """Why the results are hidden, if they are, and the version that a page sends in If-None-Match to get 304."""
    hidden = why_hidden(poll, **standing)
    # A reader who may not see the results is not told when they change, either.
    counted = hidden or document_version(poll.box)
    state = (fields_of(poll), poll.state, poll.box.takes_ballots)
    return hidden, version_of(counted, also_on, standing["on_team"], state, public=public)


def _around_the_count(poll: Poll) -> tuple[object, ...]:
    """What a page shows besides. A countback adds a record, and a notice on the page, without changing the count."""
    records = run(_RECORDS, poll.pk) if poll.state == State.CLOSED else []
    return brand_of(poll.organisation_id), in_readers_language(poll), records


def _shown(request: HttpRequest, poll: Poll, standing: Standing, hidden: str, version: str) -> Json:
    """A page that can change no more gets no version, and stops asking."""
    closed = poll.state == State.CLOSED
    if hidden:
        return {"poll": poll, "hidden": hidden, "version": "" if closed else version}
    document = results_of(poll, **standing)
    at_rest = closed and document["current"]
    report = _report(poll, document, standing, request.GET.get("page"))
    return {"poll": poll, "document": document, "report": report, "version": "" if at_rest else version}


def _report(poll: Poll, document: Json, standing: Standing, page: str | None = None) -> PagedReport:
    remark = words_for(poll).say(Message("simulated-badge")) if poll.simulated else ""
    url = reverse("results", args=[poll.pk])
    document, reword = shown_document(document, poll), partial(kind_of(poll).reword, poll, for_team=standing["on_team"])
    return PagedReport(document, currency=poll.currency, page=page, figure_url=url, remark=remark, reword=reword)


def _figure(request: HttpRequest, poll: Poll, number: int, name: str, limits: Limits = WHOLE) -> Figure:
    standing = _reader(request, poll)
    document = results_of(poll, **standing)
    known = 1 <= number <= len(document["questions"])
    if known and (figure := _report(poll, document, standing).question(number, limits).figure(name)):
        return figure
    raise _no_such_figure()


def _no_such_figure() -> Missing:
    return Missing("not_found", _("These results have no such chart. Go back to the results to see what they have."))


urlpatterns = [
    path("p/<slug:poll_id>/results/", results, name="results"),
    path("p/<slug:poll_id>/results/<int:number>/<slug:name>/", whole_figure, name="figure"),
    path("p/<slug:poll_id>/results/<int:number>/<slug:name>.svg", chart, name="chart"),
    path("p/<slug:poll_id>/results/<int:number>/<slug:name>.csv", figure_table, name="figure_table"),
    path("p/<slug:poll_id>/room/", room, name="room"),
]
