"""Whose account an identity from the OpenID Connect provider may enter."""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.http import HttpRequest
from django.shortcuts import render

from accounts.credentials import digest
from accounts.invitations import SESSION_KEY, open_invitations
from accounts.models import User

logger = logging.getLogger(__name__)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        # A subject is unique within its issuer alone, and the operator may change to another.
        sociallogin.account.uid = digest(f"{settings.OIDC_ISSUER} {sociallogin.account.uid}")
        return sociallogin.user

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """An identity that is seen for the first time is matched by address, if both sides have checked theirs."""
        if sociallogin.is_existing or sociallogin.state.get("process") == AuthProcess.CONNECT:
            return
        address = _verified_address(sociallogin)
        if address is None:
            _refuse(request, "unverified")
        user = User.objects.filter(email=address).first() or _invited_user(request, address)
        if user is None:
            _refuse(request, "no_account")
        if not (user.address_confirmed and user.is_active):
            _refuse(request, "unconfirmed" if user.is_active else "inactive")
        sociallogin.connect(request, user)

    def on_authentication_error(self, request: HttpRequest, provider: Any, **details: Any) -> None:
        if error := details.get("exception"):
            logger.warning("OpenID Connect failed: %s", error)


def _verified_address(sociallogin: SocialLogin) -> str | None:
    if not any(each.verified for each in sociallogin.email_addresses):
        return None
    # As the provider wrote it: allauth's lower-casing turns the Kelvin sign into the k of somebody else's address.
    address = sociallogin.provider.extract_common_fields(sociallogin.account.extra_data)["email"]
    return address.lower() if address.isascii() else address


def _invited_user(request: HttpRequest, address: str) -> User | None:
    """A new account, if this browser has opened an invitation to the address."""
    opened = request.session.get(SESSION_KEY)
    if opened and open_invitations().filter(digest=opened, email=address).exists():
        return User.objects.create_user(address)
    return None


def _refuse(request: HttpRequest, reason: str) -> NoReturn:
    raise ImmediateHttpResponse(render(request, "accounts/not_signed_in.html", {"reason": reason}, status=403))
