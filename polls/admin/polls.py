"""Polls as the operator sees them: results, their freshness, and buttons to open, close and recount."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from accounts.models import User
from polls import lifecycle
from polls.models import Poll
from polls.refusals import Refusal
from polls.results import results_of
from tallying.admin import ReadOnlyAdmin, freshness
from tallying.models import Result
from tallying.recount import stale_results
from tallying.report import Report

Step = Callable[[Poll, User], None]
STEPS: dict[str, Step] = {"open": lifecycle.open_poll, "close": lifecycle.close_poll, "recount": lifecycle.recount_poll}


@admin.register(Poll)
class PollAdmin(ReadOnlyAdmin):
    list_display = ("title", "organisation", "kind", "state", "ballots", "health", "created_at")
    list_filter = ("box__state", "kind", "access")
    search_fields = ("title", "id", "organisation__name")
    fields = ("organisation", "kind", "access", "state", "ballots", "results", "vote_url", "created_at")
    actions = ("open", "close", "recount")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Poll]:
        return Poll.objects.select_related("box", "organisation").annotate(
            stale=Exists(stale_results().filter(box=OuterRef("box"))),
            failed=Exists(Result.objects.filter(box=OuterRef("box")).exclude(error="")),
        )

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.step_view))
        return [path("<slug:poll_id>/step/", view, name="polls_poll_step"), *super().get_urls()]

    def has_run_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("polls.change_poll")

    @admin.display(description=_("state"), ordering="box__state")
    def state(self, poll: Poll) -> str:
        return str(poll.state.label)

    @admin.display(description=_("ballots"), ordering="box__ballots")
    def ballots(self, poll: Poll) -> str:
        return f"{poll.box.ballots:,}"

    @admin.display(description=_("results"))
    def health(self, poll: Any) -> str:
        if poll.box.sealed:
            return str(_("Sealed"))
        return str(_("Failed") if poll.failed else _("Being recounted") if poll.stale else _("Current"))

    @admin.action(description=_("Open the selected polls"), permissions=["run"])
    def open(self, request: HttpRequest, polls: QuerySet[Poll]) -> None:
        self._take_step(request, polls, STEPS["open"])

    @admin.action(description=_("Close the selected polls"), permissions=["run"])
    def close(self, request: HttpRequest, polls: QuerySet[Poll]) -> None:
        self._take_step(request, polls, STEPS["close"])

    @admin.action(description=_("Recount the selected polls"), permissions=["run"])
    def recount(self, request: HttpRequest, polls: QuerySet[Poll]) -> None:
        self._take_step(request, polls, STEPS["recount"])

    def step_view(self, request: HttpRequest, poll_id: str) -> HttpResponse:
        if not self.has_run_permission(request) or request.POST.get("step") not in STEPS:
            raise PermissionDenied
        self._take_step(request, [get_object_or_404(Poll, pk=poll_id)], STEPS[request.POST["step"]])
        return redirect("admin:polls_poll_change", poll_id)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        poll = context["original"]
        context["counts"] = [(row, freshness(row)) for row in poll.box.results.defer("body", "totals").order_by("job")]
        context["may_run"] = self.has_run_permission(request)
        try:
            context["report"] = Report(
                results_of(poll, on_team=True), currency=poll.currency, page=request.GET.get("page")
            )
        except Refusal as refusal:
            context["hidden"] = refusal.detail
        return super().render_change_form(request, context, *args, **kwargs)

    def _take_step(self, request: HttpRequest, polls: Iterable[Poll], step: Step) -> None:
        for poll in polls:
            try:
                step(poll, cast(User, request.user))
                self.message_user(request, _("“%s”: done.") % poll.title)
            except Refusal as refusal:
                self.message_user(request, f"“{poll.title}”: {refusal.detail}", messages.ERROR)
