"""What the admin's views of accounts share."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.models import User
from accounts.refusals import Refusal


def operator_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def on_each(description: Any, permission: str, act: Callable[[Any, User], Any], done: Any = "") -> Any:
    """An action that calls `act` with each selected row and the operator. A refusal stops only its own row."""

    @admin.action(description=description, permissions=[permission])
    def action(model_admin: admin.ModelAdmin, request: HttpRequest, rows: Iterable[Any]) -> None:
        for row in rows:
            try:
                act(row, operator_of(request))
                if done:
                    messages.success(request, done % row)
            except Refusal as refusal:
                messages.error(request, f"{row}: {refusal.detail}")

    return action


class OperatorAdmin(admin.ModelAdmin):
    """For full operators alone, as whoever can edit accounts can become one. `allows` names the writes."""

    allows: tuple[str, ...] = ()
    # Deleting many at once would not go through the named functions.
    actions: Any = None

    def has_module_permission(self, request: HttpRequest) -> bool:
        return operator_of(request).is_superuser

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return "add" in self.allows and self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return "change" in self.allows and self.has_module_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return "delete" in self.allows and self.has_module_permission(request)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return self.show_or_save(request, *args, **kwargs)
        except Refusal as refusal:
            return self.refuse(request, refusal, request.get_full_path())

    def show_or_save(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().changeform_view(request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().delete_view(request, *args, **kwargs)
        except Refusal as refusal:
            return self.refuse(request, refusal, f"admin:accounts_{self.opts.model_name}_changelist")

    def refuse(self, request: HttpRequest, refusal: Refusal, back_to: str) -> HttpResponse:
        self.message_user(request, refusal.detail, messages.ERROR)
        return redirect(back_to)
