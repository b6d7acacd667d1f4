"""A ballot that was cast, as its voter reads it and as the fields from which a change starts."""

import math
from dataclasses import dataclass

from polls.core.districts import districts_of, is_asked
from polls.models import Option, Poll, Question
from polls.models.lookup import questions_with_options
from polls.web.widgets.sheet import (
    DISTRICT_FIELD,
    NO_OPINION_SUFFIX,
    abstain_field,
    option_field,
    shown_field,
    widget_of,
    widget_template,
)
from tallying.box.packing import marks_in, subsets_in
from tallying.engine.ballot import VALUED_SHAPES


@dataclass(frozen=True)
class Choice:
    option: Option
    value: str  # as its form field holds it


@dataclass(frozen=True)
class GivenAnswer:
    question: Question
    choices: list[Choice]  # the favourite first; none is an abstention
    no_opinion: list[Option]
    shown: int  # how many options the question had then

    @property
    def template(self) -> str:
        return widget_template(self.question, "_given")


class Submitted:
    def __init__(self, poll: Poll, packed: bytes) -> None:
        marks, self.answers = marks_in(packed), []
        questions = questions_with_options(poll)
        # A stored ballot does not say whose district it is of, except by its answers.
        answered = [question for question in questions if question.district and marks.get(question.position)]
        self.district = next(
            (name for name in districts_of(questions) if any(is_asked(each, name) for each in answered)), ""
        )
        for question in (each for each in questions if each.position in marks and is_asked(each, self.district)):
            options, value_of = {each.position: each for each in question.options.all()}, widget_of(question).value_of
            given = marks[question.position]
            marked = [at for at, mark in given.items() if not math.isnan(mark)]
            shown = max([sum(not option.added for option in options.values()), *(at + 1 for at in given)])
            aside = []
            if question.position in subsets_in(packed):
                # Such an answer is stored in the poll's order.
                marked.sort(key=given.__getitem__, reverse=question.shape in VALUED_SHAPES)
                aside = [options[position] for position in range(shown) if position not in given]
            choices = [Choice(options[at], value_of(given[at])) for at in marked]
            self.answers.append(GivenAnswer(question, choices, aside, shown))

    @property
    def unseen(self) -> list[Option]:
        """The options that have been added since, and still stand."""
        later = (option for each in self.answers for option in list(each.question.options.all())[each.shown :])
        return [option for option in later if not option.withdrawn]

    @property
    def fields(self) -> dict[str, str]:
        fields = {DISTRICT_FIELD: self.district} if self.district else {}
        for answer in self.answers:
            fields |= {option_field(answer.question, choice.option): choice.value for choice in answer.choices}
            fields |= {option_field(answer.question, each) + NO_OPINION_SUFFIX: "on" for each in answer.no_opinion}
            fields[shown_field(answer.question)] = str(answer.shown)
            if not answer.choices:
                fields[abstain_field(answer.question)] = "on"
        return fields
