"""Mail about accounts: invitations to a team, and links to choose a password."""

from django.conf import settings


def has_mail_server() -> bool:
    """Django's other backends print or drop mail, and would report it as sent."""
    return settings.EMAIL_URL.startswith("smtp")
