"""Adding options to a poll that has opened. Its ballots stay as cast, and say nothing of options that came later."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Invalid
from polls.core.kinds import kind_of
from polls.core.layout import stored_questions
from polls.core.log import log
from polls.core.questions import build_options, build_questions, check_content, check_option_count
from polls.core.translations import check_translations
from polls.models import Access, Answer, Option, Poll, Question
from polls.models.record import Step
from tallying.box import lock_box
from tallying.engine.registry import get_method
from tallying.models import State
from tallying.report.translation import translated_method
from workqueue.inserting import insert_rows

Described = Sequence[Mapping[str, Any]]


class Addition:
    """New options and questions, as the API's own JSON. They are checked at once, so that voters wait only for `store`.

    `options` go to the end of the questions at those positions, and `questions` to the end of the poll.
    """

    def __init__(self, poll: Poll, options: Mapping[int, Sequence[Any]], questions: Described = ()) -> None:
        self.poll, self.kind, self._described = poll, kind_of(poll), (options, questions)
        self._prepare()

    @transaction.atomic
    def store(self, actor: User | None) -> None:
        poll = self.poll
        lock_box(poll.box)
        if poll.box.rebuilt_at != self._prepared_at:  # which every change to the questions moves
            self._prepare()
        require_addable(poll)
        check_content(poll, [*self._questions, *self._options])  # here, as media that nothing shows is deleted
        Question.objects.bulk_create(self._questions)
        insert_rows(Option, [vars(option) | {"question_id": option.question.pk} for option in self._options])
        self.kind.lay_out(poll, self._layouts)
        log(poll, actor, "added", count=len(self._options))
        self.kind.on_added(poll, self._options)
        if self.kind.aligned:
            for option in self._options:
                facts = {"question": option.question.position, "option": option.key, "label": option.label}
                poll.events.create(step=Step.ADDED, facts=facts)
            check_translations(poll)

    def _prepare(self) -> None:
        poll, kind, (options, questions) = self.poll, self.kind, self._described
        require_addable(poll)
        if questions and kind.aligned:
            raise Conflict("frozen", _("A question cannot be added, as the ballots so far do not answer it."))
        self._prepared_at, stored = poll.box.rebuilt_at, stored_questions(poll)
        built, joining = build_questions(poll, questions, first=len(stored)), build_options(poll, stored, options)
        for option in joining:
            stored[option.question.position][1].append(option)
        check_option_count(kind, sum(len(own) for _question, own in stored + built))
        self._questions = [question for question, _own in built]
        self._options = joining + [option for _question, own in built for option in own]
        for option in self._options:
            option.added = kind.aligned  # elsewhere, every ballot sees only a few options
        kind.complete_added(poll, self._options)
        self._layouts = kind.layouts_of(poll, stored + built)


def add_to_question(poll: Poll, actor: User | None, position: int | None, options: Sequence[Any]) -> None:
    addition_to(poll, position, options).store(actor)


def addition_to(poll: Poll, position: int | None, options: Sequence[Any]) -> Addition:
    """For an organiser's options and an accepted suggestion alike. `position` is as for `growing_question`."""
    question = growing_question(poll, position)
    if poll.state == State.DRAFT:
        raise Conflict("not_open", _("This poll is a draft, so you can simply edit its options."))
    return Addition(poll, {question.position: options})


def may_grow(poll: Poll) -> bool:
    return kind_of(poll).takes_additions and poll.access == Access.LINK and not poll.box.secret


def growing_questions(poll: Poll, position: int | None = None) -> list[Question]:
    """Those, or the one at `position`, whose rule can count a new option fairly. Raises Conflict if none's can."""
    if not may_grow(poll):
        raise Conflict("frozen", _("The options of this poll were fixed when it opened."))
    questions = [each for each in kind_of(poll).questions_to_grow(poll) if position in (None, each.position)]
    fair = list(filter(_allows_for_unseen, questions))
    if questions and not fair:
        message = _("No option can be added, as “%(method)s” could not count it fairly beside the earlier ballots.")
        raise Conflict("unfair_addition", message % {"method": translated_method(questions[0].official).title})
    return fair


def growing_question(poll: Poll, position: int | None) -> Question:
    """Without a `position`, the only one."""
    questions = growing_questions(poll, position)
    if len(questions) != 1:
        raise Invalid("unknown_question", _("Say which of the poll’s questions this is for."))
    return questions[0]


def require_addable(poll: Poll) -> None:
    if poll.has_ended:
        raise Conflict("closed", _("This poll has closed. Reopen it before adding to it."))
    if not kind_of(poll).takes_additions:
        raise Conflict("frozen", _("The options of this poll were fixed when it opened."))
    if poll.box.secret:
        raise Conflict("frozen", _("Nothing can be added to a secret poll, as it would mark out the earlier ballots."))


def _allows_for_unseen(question: Question) -> bool:
    """Points and money that were spent before an option came cannot go to it, whatever the method."""
    method = get_method(question.official)
    by_comparisons = method.allows_for_unseen or method.reads == "election"
    return by_comparisons and question.answer != Answer.POINTS and question.budget is None
