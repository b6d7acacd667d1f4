"""Rolls, mail and records, for the operator. Voters can be corrected as their organisers could. No ballot is shown."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from accounts.admin.base import OperatorAdmin, on_each, operator_of
from polls.elections.roll.corrections import correct_voter, restore_voter
from polls.elections.roll.reading import STORED_AS_GIVEN
from polls.elections.roll.voters import revoke_voter
from polls.models.admission import Application
from polls.models.record import Record
from polls.models.roll import Mail, SampleMail, Voter
from tallying.admin import ReadOnlyAdmin


def _step(description: Any, act: Callable[..., None], done: Any) -> Any:
    return on_each(description, "change", lambda voter, user: act(voter.poll, user, voter.number), done)


@admin.register(Voter)
class VoterAdmin(OperatorAdmin):
    allows = ("change",)
    list_display = ("number", "email", "name", "member_number", "weight", "poll", "voted", "revoked")
    list_select_related = ("poll",)
    search_fields = ("email", "name", "=member_number", "=poll__id")
    readonly_fields = ("poll", "number", "voted", "revoked", "handed_out", "joined")
    fields = (*readonly_fields, *STORED_AS_GIVEN)
    actions = ("revoke", "restore")
    revoke = _step(_("Revoke the selected voters"), revoke_voter, _("%s is revoked."))
    restore = _step(_("Restore the selected voters"), restore_voter, _("%s is restored."))

    def show_or_save(
        self, request: HttpRequest, object_id: Any = None, form_url: str = "", extra_context: Any = None
    ) -> Any:
        """Without Django's transaction, as a correction first reads the whole roll."""
        return self._changeform_view(request, object_id, form_url, extra_context)  # type: ignore[attr-defined]

    def save_model(self, request: HttpRequest, obj: Voter, form: Any, change: bool) -> None:
        correct_voter(obj.poll, operator_of(request), obj.number, form.cleaned_data)

    def log_change(self, *args: Any, **kwargs: Any) -> Any:
        """The organisation's log has it, by number. Django's would keep the address after the roll is erased."""


@admin.register(Mail)
class MailAdmin(ReadOnlyAdmin):
    fields = list_display = ("voter", "poll", "purpose", "status", "attempts", "sent_at", "why_failed")
    list_filter = ("status", "purpose")
    list_select_related = ("voter", "poll")
    search_fields = ("voter__email", "=poll__id")


@admin.register(SampleMail)
class SampleMailAdmin(ReadOnlyAdmin):
    fields = list_display = ("user", "poll", "purpose", "status", "sent_at", "why_failed")
    list_select_related = ("user", "poll")


@admin.register(Application)
class ApplicationAdmin(ReadOnlyAdmin):
    fields = list_display = ("email", "poll", "status", "attempts", "confirmed", "why_failed")
    list_filter = ("status", "confirmed")
    list_select_related = ("poll",)
    search_fields = ("email", "=poll__id")


@admin.register(Record)
class RecordAdmin(ReadOnlyAdmin):
    fields = list_display = ("poll", "edition", "made_for", "sha256")
    list_select_related = ("poll",)
    search_fields = ("=sha256", "=poll__id")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Record]:
        return super().get_queryset(request).defer("compressed", "summary")

    @admin.display(description=_("made for"))
    def made_for(self, record: Record) -> Any:
        return _("The close") if record.recounted is None else _("A countback of question %d") % (record.recounted + 1)
