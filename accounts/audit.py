"""The log of what organisers do. Casts are never logged."""

from accounts.models import Action, User


def log_action(organisation_id: int, actor: User | None, code: str, message: str, poll_id: str = "") -> None:
    Action.objects.create(
        organisation_id=organisation_id, actor=actor.email if actor else "", code=code, message=message, poll_id=poll_id
    )
