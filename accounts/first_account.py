"""The one-time link that sets up the operator's account, so that no installation has a default password."""

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from accounts.models import Membership, Organisation, Role, Setup, User
from accounts.organisations import found_organisation, one_line
from accounts.refusals import Conflict


def setup_link() -> str | None:
    """None once there is an operator."""
    return settings.RANKWELL_URL + reverse("setup", args=[_code()]) if _awaits_operator() else None


def is_setup_code(code: str) -> bool:
    return constant_time_compare(code, _code()) and _awaits_operator()


@transaction.atomic
def create_operator(email: str, password: str, organisation_name: str) -> User:
    """The address may already have a user, from `rankwell token`. The operator also gets the demonstration polls."""
    _row, first = Setup.objects.get_or_create(pk=1)
    if not first:
        raise Conflict("set_up", _("The first account has been set up already. Sign in with it."))
    user = User.objects.filter(email__iexact=email).first() or User.objects.create_user(email)
    user.is_staff = user.is_superuser = True
    user.set_password(password)
    user.save()
    _give_organisation(user, one_line(organisation_name))
    for organisation in Organisation.objects.filter(memberships=None):
        Membership.objects.create(organisation=organisation, user=user, role=Role.OWNER)
    return user


def _give_organisation(user: User, name: str) -> None:
    if user.memberships.exists():
        Organisation.objects.filter(memberships__user=user, name=user.email).update(name=name)
    elif unowned := Organisation.objects.filter(memberships=None).first():
        unowned.name = name
        unowned.save()
    else:
        found_organisation(user, name)


def _awaits_operator() -> bool:
    return not (Setup.objects.exists() or User.objects.filter(is_superuser=True).exists())


def _code() -> str:
    # Derived from the secret key, so that every web process prints the same link.
    return salted_hmac("rankwell.setup", "", algorithm="sha256").hexdigest()[:40]
