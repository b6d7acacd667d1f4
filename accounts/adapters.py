"""Where django-allauth's defaults are not ours."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest
from django.urls import reverse

from accounts.models import User


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_client_ip(self, request: HttpRequest) -> str:
        """The project's middleware has put the real client here, believing the configured proxies alone."""
        return request.META["REMOTE_ADDR"]

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        """Somebody with single sign-on alone has nothing to type again, and could never add a second factor."""
        return bool(self.get_reauthentication_methods(self.request.user))

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        """A worker sends it, so that neither a slow mail server nor a failing one shows who has an account."""
        user.password_mails.create()
