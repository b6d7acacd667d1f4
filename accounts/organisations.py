"""Who belongs to which organisation."""

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import Membership, Organisation, Role, User


def organisations_of(user: User, role: Role) -> QuerySet[Organisation]:
    """Those in which the user has this role or a higher one, oldest first."""
    return Organisation.objects.filter(memberships__user=user, memberships__role__in=role.or_higher).order_by("pk")


@transaction.atomic
def found_organisation(owner: User, name: str) -> Organisation:
    organisation = Organisation.objects.create(name=name)
    Membership.objects.create(organisation=organisation, user=owner, role=Role.OWNER)
    return organisation


@transaction.atomic
def ensure_user(email: str) -> User:
    """The user with this address. A new one gets an organisation of their own, and no password."""
    user = User.objects.filter(email__iexact=email.strip()).first()
    if user is None:
        user = User.objects.create_user(email)
        found_organisation(user, user.email)
    return user
