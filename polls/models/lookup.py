"""What every voter needs of a poll, by hand: the ORM takes several times as long to build the queries."""

from collections.abc import Sequence
from copy import copy

from polls.models.poll import Option, Poll, Question
from tallying.box.groups import Groups
from tallying.box.rows import select, select_both
from tallying.models import Box

_WITH_BOX = "JOIN tallying_box ON tallying_box.id = box_id WHERE polls_poll.id = %s AND NOT deleted"
_OPTIONS_OF_POLL = "WHERE question_id IN (SELECT id FROM polls_question WHERE poll_id = %s) ORDER BY position"


def poll_with_box(poll_id: str) -> Poll | None:
    """Requests that come together share one query, and each gets objects of its own."""
    return _LOOKUPS.join(poll_id, None)


def questions_with_options(poll: Poll) -> list[Question]:
    """As `poll.questions.prefetch_related("options")` gives them, except that `options.all()` is a plain list."""
    questions = {each.pk: each for each in select(Question, "WHERE poll_id = %s ORDER BY position", poll.pk)}
    options: dict[int, list[Option]] = {pk: [] for pk in questions}
    for option in select(Option, _OPTIONS_OF_POLL, poll.pk):
        if option.question_id in questions:  # a draft may have been edited between the two queries
            option.question = questions[option.question_id]
            options[option.question_id].append(option)
    for pk, question in questions.items():
        question.poll = poll
        vars(question)["_prefetched_objects_cache"] = {"options": options[pk]}
    return list(questions.values())


def copy_with_box(poll: Poll) -> Poll:
    own = copy(poll)
    own.box = copy(poll.box)
    return own


def _look_up(poll_id: str, askers: list[None]) -> Sequence[Poll | None]:
    if not (found := select_both(Poll, Box, _WITH_BOX, poll_id)):
        return [None] * len(askers)
    poll, poll.box = found
    return [poll, *(copy_with_box(poll) for _ in askers[1:])]


_LOOKUPS = Groups(_look_up)
