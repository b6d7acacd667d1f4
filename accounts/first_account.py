"""The one-time link that sets up the operator's account, so that no installation has a default password."""

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.models import Membership, Organisation, Role, User
from accounts.organisations import found_organisation


def setup_link() -> str | None:
    """None once there is an operator."""
    return settings.RANKWELL_URL + reverse("setup", args=[_code()]) if _awaits_operator() else None


def is_setup_code(code: str) -> bool:
    return constant_time_compare(code, _code()) and _awaits_operator()


@transaction.atomic
def create_operator(email: str, password: str, organisation_name: str) -> User:
    """The address may already have a user, from `rankwell token`. The operator also gets the demonstration polls."""
    user = User.objects.filter(email__iexact=email).first() or User.objects.create_user(email)
    user.is_staff = user.is_superuser = True
    user.set_password(password)
    user.save()
    if not user.memberships.exists():
        if unowned := Organisation.objects.filter(memberships=None).first():
            unowned.name = organisation_name
            unowned.save()
        else:
            found_organisation(user, organisation_name)
    for organisation in Organisation.objects.filter(memberships=None):
        Membership.objects.create(organisation=organisation, user=user, role=Role.OWNER)
    return user


def _awaits_operator() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def _code() -> str:
    # Derived from the secret key, so that every web process prints the same link.
    return salted_hmac("rankwell.setup", "", algorithm="sha256").hexdigest()[:40]
