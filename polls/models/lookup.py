"""A poll with its box, by hand: every cast starts here, and the ORM takes several times as long to build the query."""

from copy import copy

from polls.models.poll import Poll
from tallying.box.groups import Groups
from tallying.box.rows import select_both
from tallying.models import Box

_WITH_BOX = "JOIN tallying_box ON tallying_box.id = box_id WHERE polls_poll.id = %s AND NOT deleted"


def poll_with_box(poll_id: str) -> Poll | None:
    """Requests that come together share one query, and each gets objects of its own."""
    return _LOOKUPS.join(poll_id, None)


def _look_up(poll_id: str, askers: list[None]) -> list[Poll | None]:
    found = select_both(Poll, Box, _WITH_BOX, poll_id)
    return [_joined(*map(copy, found)) if found else None for _ in askers]


def _joined(poll: Poll, box: Box) -> Poll:
    poll.box = box
    return poll


_LOOKUPS = Groups(_look_up)
