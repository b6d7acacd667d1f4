"""Rolls, mail and records, for the operator to look at. None of it can be changed here, and none shows a ballot."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from polls.models.record import Record
from polls.models.roll import Mail, Voter
from tallying.admin import ReadOnlyAdmin


@admin.register(Voter)
class VoterAdmin(ReadOnlyAdmin):
    list_display = ("number", "email", "name", "poll", "voted", "revoked")
    list_select_related = ("poll",)
    search_fields = ("email", "=poll__id")


@admin.register(Mail)
class MailAdmin(ReadOnlyAdmin):
    fields = list_display = ("voter", "poll", "purpose", "status", "attempts", "sent_at", "error")
    list_filter = ("status", "purpose")
    list_select_related = ("voter", "poll")
    search_fields = ("voter__email", "=poll__id")


@admin.register(Record)
class RecordAdmin(ReadOnlyAdmin):
    fields = list_display = ("poll", "edition", "sha256")
    list_select_related = ("poll",)
    search_fields = ("=sha256", "=poll__id")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Record]:
        return super().get_queryset(request).defer("compressed", "summary")
