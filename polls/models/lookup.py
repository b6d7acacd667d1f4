"""A poll with its box, by hand: every cast starts here, and the ORM takes several times as long to build the query."""

from polls.models.poll import Poll
from tallying.box.rows import select_both
from tallying.models import Box


def poll_with_box(poll_id: str) -> Poll | None:
    found = select_both(Poll, Box, "JOIN tallying_box ON tallying_box.id = box_id WHERE polls_poll.id = %s", poll_id)
    if not found:
        return None
    poll, poll.box = found
    return poll
