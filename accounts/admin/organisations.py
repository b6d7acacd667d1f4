"""Organisations and who is in them. The rules of the team pages hold here too."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from accounts.admin.base import OperatorAdmin, operator_of
from accounts.models import Membership, Organisation
from accounts.organisations import rename_organisation
from accounts.team import add_member, change_role, remove_member
from accounts.users import create_organisation


class NewOrganisationForm(forms.ModelForm):
    owner = forms.EmailField(
        label=_("Owner's e-mail address"), max_length=254, help_text=_("An account is made for it if it has none.")
    )


@admin.register(Organisation)
class OrganisationAdmin(OperatorAdmin):
    allows = ("add", "change")
    list_display = ("name", "members", "created_at")
    search_fields = ordering = ("name",)
    readonly_fields = ("members", "created_at")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ("name", *self.readonly_fields) if obj else ("name", "owner")

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, **(kwargs if obj else kwargs | {"form": NewOrganisationForm}))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Organisation]:
        return super().get_queryset(request).annotate(member_count=Count("memberships"))

    @admin.display(description=_("members"))
    def members(self, organisation: Any) -> str:
        listing = reverse("admin:accounts_membership_changelist", query={"organisation__id__exact": organisation.pk})
        return format_html('<a href="{}">{}</a>', listing, organisation.member_count)

    def save_model(self, request: HttpRequest, obj: Organisation, form: Any, change: bool) -> None:
        if change:
            rename_organisation(obj, operator_of(request), obj.name)
            return
        obj.pk = create_organisation(operator_of(request), obj.name, form.cleaned_data["owner"]).pk
        owner = obj.memberships.get().user
        if not owner.has_usable_password():
            advice = _('{} has no password yet, and no mail was sent. <a href="{}">Make them a password link.</a>')
            page = reverse("admin:accounts_user_change", args=[owner.pk])
            self.message_user(request, format_html(str(advice), owner.email, page), messages.WARNING)


@admin.register(Membership)
class MembershipAdmin(OperatorAdmin):
    allows = ("add", "change", "delete")
    list_display = ("user", "organisation", "role")
    list_filter = ("role",)
    list_select_related = autocomplete_fields = ("user", "organisation")
    search_fields = ("user__email", "organisation__name")
    fields = ("organisation", "user", "role")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("organisation", "user") if obj else ()

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        if change:
            change_role(obj.organisation, operator_of(request), obj.pk, obj.role)
        else:
            obj.pk = add_member(obj.organisation, operator_of(request), obj.user, obj.role).pk

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        remove_member(obj.organisation, operator_of(request), obj.pk)
