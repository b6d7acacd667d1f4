"""Tells the ballot box what to count, and how."""

from collections.abc import Callable, Sequence
from typing import Any

from polls.core.money import money_settings
from polls.core.roll import eligible_weight
from polls.models import Option, Poll, Question
from tallying import box
from tallying.box.packing import ItemFacts, QuestionLayout
from tallying.engine import CountError
from tallying.engine.added import ADDED
from tallying.engine.document import Json
from tallying.engine.registry import Method, get_method, method_names
from tallying.engine.rules.seats import DEPARTED, GROUPS, SITTING, WITHDRAWN
from tallying.engine.rules.thresholds import QUORUM, ROLL, needs_roll
from workqueue.pieces import windows

Built = tuple[Question, list[Option]]
Facts = Callable[[Question, Sequence[Option]], ItemFacts]


def lay_out_poll(poll: Poll, layouts: Sequence[QuestionLayout], *, aligned: bool, settings: Json) -> None:
    """Call after any change that bears on the count; it has every result recounted. The keywords are the kind's."""
    box.lay_out(poll.box, [layout | {"settings": layout["settings"] | settings} for layout in layouts], aligned=aligned)


def stored_questions(poll: Poll) -> list[Built]:
    """In short reads. `prefetch_related` would take twice as long, in one."""
    stored: list[Built] = []
    for some in windows(poll.questions.all(), "position"):
        questions = {question.pk: (question, list[Option]()) for question in some}
        for option in Option.objects.filter(question__in=list(questions)).order_by("question_id", "position"):
            option.question, siblings = questions[option.question_id]
            siblings.append(option)
        stored += questions.values()
    return stored


def layouts_of(poll: Poll, questions: Sequence[Built], facts: Facts | None = None) -> list[QuestionLayout]:
    return [_layout(poll, question, options, facts) for question, options in questions]


def count_settings(poll: Poll, question: Question, options: Sequence[Option]) -> Json:
    """The question's own fields under the names that the methods declare."""
    own = {**question.settings, "seats": question.seats} | money_settings(question, options, poll.currency)
    if any(question.settings.get(each.name) for each in (GROUPS, SITTING, WITHDRAWN)):
        own[DEPARTED] = [option.key for option in options if option.withdrawn]
    if added := [option.key for option in options if option.added]:
        own[ADDED] = added
    if poll.has_roll and needs_roll(question.settings):
        own.setdefault(ROLL.name, eligible_weight(poll))
    if poll.quorum and is_motion(question):
        own.setdefault(QUORUM.name, poll.quorum)
    return own


def is_motion(question: Question) -> bool:
    return any(get_method(name).picks == "verdict" for name in question.methods[:1] if name in method_names())


def can_count(method: Method, poll: Poll, question: Question, options: Sequence[Option]) -> bool:
    """Whether it takes the question, without needing to know who gave each answer."""
    try:
        method.prepare([option.key for option in options], question.shape, count_settings(poll, question, options))
    except CountError:
        return False
    return method.reads != "election"


def _layout(poll: Poll, question: Question, options: Sequence[Option], facts: Facts | None) -> QuestionLayout:
    unranked: Any = question.unranked
    return QuestionLayout(
        title=question.title or poll.title,
        options=[option.key for option in options],
        withdrawn=[option.key for option in options if option.withdrawn],
        labels={option.key: option.label for option in options if option.label != option.key},
        shape=question.shape,
        unranked=unranked,
        methods=question.methods,
        settings=count_settings(poll, question, options),
        gold=question.gold,
        **(facts(question, options) if facts else ItemFacts()),
    )
