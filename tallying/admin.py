"""How fresh each stored result is, and why one failed. Ballots have no admin view at all."""

from typing import Any

from django.contrib import admin
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tallying.models import Result


class ReadOnlyAdmin(admin.ModelAdmin):
    """Writes go through the named functions, which a model form would get round."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def freshness(result: Result) -> str:
    if result.box.sealed:
        return str(_("Sealed"))
    if result.revision >= result.box.revision:
        return str(_("Failed") if result.error else _("Current"))
    if result.lease and result.leased_until and result.leased_until > timezone.now():
        return str(_("Being counted"))
    return _("Waiting for a worker; changes behind: %d") % (result.box.revision - max(result.revision, 0))


class HealthFilter(admin.SimpleListFilter):
    title = _("health")
    parameter_name = "health"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("stale", _("Stale")), ("failed", _("Failed"))]

    def queryset(self, request: HttpRequest, results: QuerySet[Result]) -> QuerySet[Result]:
        if self.value() == "stale":
            return results.filter(revision__lt=F("box__revision"))
        return results.exclude(error="") if self.value() == "failed" else results


@admin.register(Result)
class ResultAdmin(ReadOnlyAdmin):
    fields = list_display = ("box", "job", "lane", "state", "counted_at", "seconds", "attempts", "error")
    list_filter = (HealthFilter, "lane", "job")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Result]:
        return Result.objects.select_related("box").defer("body", "totals").order_by("-pk")

    @admin.display(description=_("freshness"))
    def state(self, result: Result) -> str:
        return freshness(result)
