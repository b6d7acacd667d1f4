"""Who is casting a ballot."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from polls.models import Access, Poll
from polls.refusals import Unidentified


@dataclass(frozen=True)
class Participant:
    """By default, anyone who has the link."""

    id: str = ""
    name: str = ""  # stored beside the ballot, unless the poll is secret
    weight: float = 1.0
    has_voted: bool = False
    admit: Callable[[], None] = lambda: None  # records a first ballot inside its transaction, or refuses it


def identify(poll: Poll, code: str | None) -> Participant:
    if poll.access == Access.LINK:
        return Participant()
    raise Unidentified("code_needed", _("This poll is for invited voters. Use your personal link or code."))
