"""`Authorization: Bearer TOKEN` for the API."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from accounts.models import User
from accounts.tokens import user_with_token


def credential_in(request: HttpRequest | Request, scheme: str) -> str | None:
    """What follows the scheme in the Authorization header, or None if the header has another."""
    given, _space, credential = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    return credential.strip() if given.lower() == scheme.lower() else None


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        token = credential_in(request, "Bearer")
        if token is None:
            return None
        if user := user_with_token(token):
            return user, None
        raise AuthenticationFailed(_("This API token is unknown or has been revoked."))

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "organiser"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A token from `rankwell token EMAIL`."}
