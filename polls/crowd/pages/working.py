"""A worker's way from the entry link to the completion code.

It all happens at the entry link, which says who the worker is. So it needs no cookie and works in a panel's frame,
and a form from another site has nothing to borrow. A GET changes nothing, and shows where the worker stands.
"""

from contextlib import suppress
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from accounts.credentials import digest
from accounts.refusals import Conflict, Forbidden, Invalid, Refusal, TooFast
from polls.core.access import is_on_team, linked_poll
from polls.core.refusals import STORAGE_ERRORS, storage_refusal
from polls.core.suggesting import suggest, takes_suggestions
from polls.crowd import assignments, judgments, statements, workers
from polls.crowd.display import Display, display_of, outline_of
from polls.crowd.job import completion_of, id_parameter, job_of
from polls.crowd.pages.task_form import TaskForm, as_posted
from polls.crowd.pay import check_payable
from polls.crowd.setup import ENTRY_PARAMETER
from polls.models import Poll
from polls.models.crowd import Assignment, Job, Worker
from polls.models.suggestion import MAX_SUGGESTION
from tallying.engine.document import Json
from tallying.engine.names import tidy
from tallying.models import State


@login_not_required
@csrf_exempt
@xframe_options_exempt
@never_cache
def job_entry(request: HttpRequest, poll_id: str) -> HttpResponse:
    if ENTRY_PARAMETER not in request.GET and is_on_team(request.user, poll_id):
        return redirect("preview_job", poll_id)
    try:
        job = job_of(linked_poll(poll_id))
        workers.require_entry_secret(job, request.GET.get(ENTRY_PARAMETER, ""))
        return _visit(request, job)
    except Refusal as refusal:
        # The common page for refusals may not be framed.
        return render(request, "crowd/working/stopped.html", {"reason": refusal.detail}, status=refusal.status)


def task_context(poll: Poll, display: Display, data: Any) -> Json:
    form = TaskForm(poll, display, data)
    return {"form": form, "prompt": display.prompt, "allow_ties": display.question.allow_ties, "roomy": form.roomy}


def _visit(request: HttpRequest, job: Job) -> HttpResponse:
    parameter = id_parameter(job.poll)
    try:
        external_id = workers.checked_id(request.GET.get(parameter, ""))
        if (worker := statements.worker_named(job, external_id)) is None:
            check_payable(job.poll, external_id)
    except Invalid as fault:
        asking = {"parameter": parameter, "secret": job.entry_secret}
        return _page(request, job, "identify", asking, fault.detail if request.GET.get(parameter) else "")
    _require_work(job, worker)
    if request.method != "POST":
        return _standing(request, job, worker)
    try:
        return _take_post(request, job, worker, external_id)
    except STORAGE_ERRORS as error:
        failure = storage_refusal(error)
    page = _standing(request, job, worker, failure.detail)
    page.status_code = failure.status
    return page


def _take_post(request: HttpRequest, job: Job, worker: Worker | None, external_id: str) -> HttpResponse:
    code = workers.code_of(job, external_id)
    if worker is None or worker.code_digest != digest(code):
        worker, code, _is_new = workers.enrol(job.poll, external_id)
    if request.POST.get("step") == "suggest":
        return _suggest(request, job, worker, code)
    try:
        _take_step(worker, request.POST)
    except Invalid as fault:
        return _standing(request, job, worker, fault.detail)
    except Conflict as fault:
        _go_on(worker)
        return _standing(request, job, worker, fault.detail if job.poll.box.takes_ballots else "")
    return redirect(request.get_full_path())


def _suggest(request: HttpRequest, job: Job, worker: Worker, code: str) -> HttpResponse:
    try:
        suggest(job.poll, request.POST.get("text", ""), None, code=code)
    except (Conflict, Forbidden, Invalid, TooFast) as fault:
        return _standing(request, job, worker, fault.detail)
    # A redirect could carry the thanks only in the address, where it would stay. A repeat of this post adds nothing.
    return _standing(request, job, worker)


def _suggesting(request: HttpRequest, poll: Poll, worker: Worker) -> Json | None:
    if not takes_suggestions(poll):
        return None
    own, typed = statements.suggestions_of(worker), request.POST.get("text", "")
    sent = any(each.text == tidy(typed) for each in own)
    return {"own": own, "sent": sent, "typed": "" if sent else typed, "longest": MAX_SUGGESTION}


def _require_work(job: Job, worker: Worker | None) -> None:
    """A newcomer to a job that has no work left would be owed a code for nothing."""
    poll, most = job.poll, job.poll.setup["max_judgments"]
    if poll.state == State.DRAFT:
        raise Conflict("not_open", _("This job has not opened yet."))
    if worker is None and (not poll.box.takes_ballots or (most and poll.box.ballots >= most)):
        raise Conflict("closed", _("This job has ended, so it takes no more workers. Return it on your panel."))


def _take_step(worker: Worker, data: QueryDict) -> None:
    step, task = data.get("step", "answer"), data.get("task", "")
    if undone := data.get("undo"):
        judgments.undo(worker, undone)
    elif step == "finish":
        assignments.finish(worker)
    else:
        if step == "start":
            workers.take_check(worker, data.get("choice", ""))
        elif step == "skip":
            assignments.skip(worker, task)
        elif step == "answer":
            _answer(worker, assignments.assignment_of(worker, task), data)
        _go_on(worker)


def _answer(worker: Worker, assignment: Assignment, data: QueryDict) -> None:
    poll = worker.job.poll
    try:
        body = TaskForm(poll, outline_of(poll, assignment), data).body()
    except Invalid:  # it is refused again, with the items named as the worker saw them
        body = TaskForm(poll, display_of(poll, assignment), data).body()
    with suppress(judgments.TooLate):  # the next page says so
        judgments.answer(worker, assignment, body)


def _go_on(worker: Worker) -> None:
    with suppress(assignments.Paused):
        if worker.briefed and not assignments.hand_out(worker, resume=True):
            assignments.finish(worker)


def _standing(request: HttpRequest, job: Job, worker: Worker | None, fault: str = "") -> HttpResponse:
    poll = job.poll
    if worker and not worker.briefed and not workers.tries_left(worker):
        return _page(request, job, "stopped", {"reason": _("The comprehension check was not passed in two tries.")})
    if worker is None or not worker.briefed:
        return _page(request, job, "instructions", {"missed": worker and worker.failed_checks}, fault)
    is_open, answers = poll.box.takes_ballots, assignments.answers_of(worker)
    context: Json = {"answered": answers.paid, "undoable": is_open and poll.allow_changes and answers.last_counted}
    context["suggesting"] = _suggesting(request, poll, worker)
    context["too_late"] = answers.ended_late and judgments.too_late_notice()
    if poll.state == State.OPEN and (held := assignments.held_by(worker)):
        typed = request.POST if request.POST.get("task") == held.pk else as_posted(held)
        context |= task_context(poll, display_of(poll, held), typed) | {"task": held.pk}
        return _page(request, job, "task", context, fault)
    if worker.finished:
        return _page(request, job, "done", context | completion_of(job), fault)
    waiting = is_open and assignments.is_waiting(job_of(poll), worker)
    return _page(request, job, "waiting" if waiting else "resume", context, fault)


def _page(request: HttpRequest, job: Job, name: str, context: Json, fault: str = "") -> HttpResponse:
    context = context | {"poll": job.poll, "fault": fault}
    return render(request, f"crowd/working/{name}.html", context, status=400 if fault else 200)


urlpatterns = [path("jobs/<slug:poll_id>/work/", job_entry, name="job_entry")]
