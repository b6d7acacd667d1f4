"""When a poll takes a file."""

from django.utils import timezone
from django.utils.translation import gettext as _

from polls.models import Poll
from polls.models.imports import Phase
from polls.refusals import Conflict, TooLarge
from tallying.formats import MAX_BYTES
from tallying.models import State


def require_importable(poll: Poll) -> None:
    if poll.box.secret:
        message = _("A secret poll takes no imports: each of its ballots must come from a voter.")
        raise Conflict("secret", message)
    if poll.state == State.CLOSED or (poll.box.closes_at and poll.box.closes_at <= timezone.now()):
        raise closed()


def require_new_file(poll: Poll, sha256: str) -> None:
    if earlier := poll.imports.filter(sha256=sha256, state=Phase.DONE).only("name", "changed_at", "poll").first():
        message = _("This file was imported on %(day)s, as “%(name)s”. Importing it again would count it twice.")
        raise Conflict("duplicate_file", message % {"day": earlier.changed_at.date(), "name": earlier.name})


def require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge("too_large", _("The file is larger than the limit of %d MB.") % (MAX_BYTES >> 20))


def closed() -> Conflict:
    return Conflict("closed", _("This poll has closed, so nothing more can be imported."))
