"""The operator's admin for people and organisations."""

from allauth.account.admin import EmailAddress
from allauth.mfa.admin import Authenticator
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth.admin import Group  # type: ignore[attr-defined]

from accounts.admin import organisations, records, users

__all__ = ["organisations", "records", "users"]

# These show second-factor secrets and tokens, or would attach an address or an identity to an account unlogged.
# Groups play no part in roles. Each is imported from the module that registers it, so that this comes after.
admin.site.unregister([Authenticator, EmailAddress, Group, SocialAccount, SocialApp, SocialToken])
