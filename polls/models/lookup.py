"""What every voter needs of a poll, by hand: the ORM takes several times as long to build the queries."""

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


def _look_up(poll_id: str, askers: list[None]) -> list[Poll | None]:
    found = select_both(Poll, Box, _WITH_BOX, poll_id)
    return [_joined(*map(copy, found)) if found else None for _ in askers]


def _joined(poll: Poll, box: Box) -> Poll:
    poll.box = box
    return poll


_LOOKUPS = Groups(_look_up)
