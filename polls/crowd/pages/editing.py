"""Setting a job up: its settings, its items, and a look at it as a worker."""

from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.models import Role
from accounts.pages.frame import SignedIn, faults_on, page_of, redirect_saying
from polls.core.access import is_on_team, managed_poll
from polls.core.drafting import update_poll
from polls.crowd import items
from polls.crowd.catalogue import catalogue_of
from polls.crowd.display import display_of
from polls.crowd.job import job_of
from polls.crowd.kind import KIND
from polls.crowd.pages.form import JobForm
from polls.crowd.pages.upload import ItemsUpload
from polls.crowd.pages.working import task_context
from polls.crowd.remarks import remarks_on
from polls.crowd.steering import adjust_job
from polls.models import Option, Poll
from polls.models.crowd import Assignment
from polls.web.pages.organiser.editor import Editor
from polls.web.pages.organiser.question_form import BallotForm
from tallying.engine.document import Json
from tallying.models import State

ITEMS_ON_A_PAGE = 25


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class ItemsForm(forms.Form):
    file = forms.FileField(label=_("A file of items"), help_text=_("CSV, Excel or JSON Lines."), required=False)
    prompts = forms.FileField(
        label=_("A file of prompts"),
        help_text=_("Only if the items give their prompt’s id and not its text."),
        required=False,
    )
    images = forms.Field(
        label=_("Pictures, PDFs, sound or video"),
        help_text=_("Those that the file names under “media”. Without a file, each is an item."),
        required=False,
        widget=SeveralFiles({"accept": "image/*,audio/*,video/*,.pdf,.mkv"}),
    )
    text = forms.CharField(
        label=_("Or paste the items"),
        help_text=_("One on each line, or columns copied from a spreadsheet."),
        required=False,
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
    )

    def clean(self) -> None:
        if self.cleaned_data.get("file") and self.cleaned_data.get("text"):
            raise forms.ValidationError(_("Either paste the items or choose a file."))


class JobEditor(Editor[JobForm, BallotForm]):
    template = "crowd/requester/settings.html"
    settings_form = JobForm

    def example_title(self) -> str:
        return gettext("Which answer is the most helpful?")

    def fields(self) -> Json:
        return super().fields() | {"setup": self.form.setup_given()}

    def start(self, poll: Poll) -> str:
        return "job_items"

    def update(self, poll: Poll) -> None:
        if poll.state == State.DRAFT:
            super().update(poll)
        else:
            with transaction.atomic():
                update_poll(poll, self.user, self.form.poll_fields())
                adjust_job(poll, self.user, self.form.setup_given())


def new_job(request: SignedIn) -> HttpResponse:
    return JobEditor(request, KIND).respond()


def edit_job(request: SignedIn, poll_id: str) -> HttpResponse:
    return JobEditor(request, KIND, job_of(managed_poll(request.user, poll_id)).poll).respond()


def job_items(request: SignedIn, poll_id: str) -> HttpResponse:
    """The items as they were read. A draft's can be replaced, and an open job can gain more."""
    posted = request.method == "POST"
    poll = job_of(managed_poll(request.user, poll_id, Role.ORGANISER if posted else Role.OBSERVER)).poll
    form = ItemsForm(request.POST, request.FILES) if posted else ItemsForm()
    upload = ItemsUpload(request, poll)
    if form.is_valid():
        with faults_on(form):
            upload.take(form.cleaned_data)
            if not upload.menus:
                return redirect_saying(request, upload.outcome, "job_items", poll.pk)
    options = Option.objects.filter(question__poll=poll).select_related("question", "media")
    page = page_of(request, options.order_by("question__position", "position"), ITEMS_ON_A_PAGE)
    may_upload = not poll.has_ended and is_on_team(request.user, poll.pk, Role.ORGANISER)
    remarks = remarks_on(poll, [(option.question.position, option.position) for option in page])
    rows = [(each, _gold_place(each), remarks.get((each.question.position, each.position))) for each in page]
    context = {"poll": poll, "current_tab": "manage", "form": form, "page": page, "rows": rows, "sizes": sizes_of(poll)}
    context |= {"may_upload": may_upload, "may_replace": may_upload and items.is_replaceable(poll)}
    context |= {"menus": upload.menus, "outcome": upload.outcome}
    return render(request, "crowd/requester/items.html", context, status=400 if form.errors else 200)


def sizes_of(poll: Poll) -> Json:
    catalogue = catalogue_of(poll)
    real_items = sum(len(catalogue.standing[question]) for question in catalogue.real)
    groups, gold = len(catalogue.real), len(catalogue.gold)
    return {"real_items": real_items, "groups": groups, "gold": gold, "systems": catalogue.system_count}


def _gold_place(option: Option) -> int | None:
    gold = option.question.gold
    return next((place for place, tier in enumerate(gold, 1) if option.key in tier), len(gold) + 1) if gold else None


def preview_job(request: SignedIn, poll_id: str) -> HttpResponse:
    """The instructions, and then random tasks. Nothing is stored."""
    poll = job_of(managed_poll(request.user, poll_id, Role.OBSERVER)).poll
    context = {"poll": poll, "preview": True, "answered": 0}
    if not (pick := catalogue_of(poll).any_task(())):
        return redirect("job_items", poll.pk)
    if not request.GET:
        return render(request, "crowd/working/instructions.html", context)
    display = display_of(poll, Assignment(**pick.fields()))
    return render(request, "crowd/working/task.html", context | task_context(poll, display, {}))


urlpatterns = [
    path("jobs/new/", new_job, name="new_job"),
    path("jobs/<slug:poll_id>/edit/", edit_job, name="edit_job"),
    path("jobs/<slug:poll_id>/items/", job_items, name="job_items"),
    path("jobs/<slug:poll_id>/preview/", preview_job, name="preview_job"),
]
