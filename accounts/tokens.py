"""API tokens: shown once, stored hashed, and revocable."""

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.credentials import digest, new_credential
from accounts.models import ApiToken, User
from accounts.refusals import Missing


def issue_token(user: User, name: str) -> str:
    token = new_credential("rw_")
    ApiToken.objects.create(user=user, name=name, digest=digest(token))
    return token


def user_with_token(token: str) -> User | None:
    return User.objects.filter(is_active=True, api_tokens__digest=digest(token), api_tokens__revoked_at=None).first()


def tokens_of(user: User) -> QuerySet[ApiToken]:
    """Those that work, newest first."""
    return user.api_tokens.filter(revoked_at=None).order_by("-pk")


def revoke_token(user: User, token_id: int) -> None:
    if not revoke_tokens(user.api_tokens.filter(pk=token_id)):
        raise Missing("not_found", _("You have no such token. It may have been revoked already."))


def revoke_tokens(tokens: QuerySet[ApiToken]) -> int:
    return tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
