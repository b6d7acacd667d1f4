"""A poll's questions, laid out for one voter and read back from the form."""

from collections.abc import Mapping
from random import Random
from typing import Any

from django.utils.translation import gettext as _

from accounts.refusals import Invalid
from polls.core.answers import AnswerReader
from polls.core.districts import districts_of, is_asked
from polls.core.layout import is_motion
from polls.models import Poll
from polls.models.lookup import questions_with_options
from polls.web.widgets import Sheet
from polls.web.widgets.sheet import DISTRICT_FIELD, abstain_field
from tallying.engine import Ballot
from tallying.engine.document import Json
from tallying.engine.registry import Method
from tallying.record.countback import nobody_in
from tallying.report.translation import translated_method

# For a voter whose district has no question of its own. No district's name can be only a space.
ELSEWHERE = " "


class Paper:
    def __init__(self, poll: Poll, seed: str, data: Mapping[str, Any], district: str = "") -> None:
        """The same `seed` gives the same order of options, so a voter's list holds still across reloads.

        `district` is the voter's on the roll. Without one they choose, in a poll that has questions by district.
        """
        shuffler = Random(f"{poll.pk}\n{seed}".encode())
        self.questions = questions_with_options(poll)
        self.districts = districts_of(self.questions)
        self.may_choose_district = bool(self.districts) and not district
        chosen = data.get(DISTRICT_FIELD, "")
        self.district = district or next((name for name, _label in self.district_choices if name == chosen), "")
        self.sheets = []
        self.checked: dict[int, Ballot] = {}  # by question position, once `answers` has read them
        for question in self.questions:
            options = list(question.options.all())
            if not is_motion(question):
                shuffler.shuffle(options)
                nobody = nobody_in(question.settings)
                options.sort(key=lambda option: option.key in nobody)  # voters look for it after the candidates
            if is_asked(question, self.district):
                self.sheets.append(Sheet.of(question, options, data))

    @property
    def district_choices(self) -> list[tuple[str, str]]:
        has_common = any(not question.district for question in self.questions)
        return [*((name, name) for name in self.districts), *[(ELSEWHERE, _("None of these"))] * has_common]

    @property
    def needs_district(self) -> bool:
        return self.may_choose_district and not self.district

    @property
    def common_fields(self) -> dict[str, str]:
        """The answers that outlast a change of district."""
        common = [sheet for sheet in self.sheets if not sheet.question.district]
        fields = {entry.name: entry.value for sheet in common for entry in sheet.entries if entry.value}
        return fields | {abstain_field(sheet.question): "on" for sheet in common if sheet.abstains}

    @property
    def head_templates(self) -> list[str]:
        return sorted({sheet.head_template for sheet in self.sheets})

    @property
    def official_methods(self) -> list[Method]:
        """Those of the questions that do not state their rules themselves."""
        names = (sheet.question.official for sheet in self.sheets if not sheet.rules)
        return [translated_method(name) for name in dict.fromkeys(names)]

    @property
    def is_shuffled(self) -> bool:
        return not all(sheet.is_motion for sheet in self.sheets)

    @property
    def is_blank(self) -> bool:
        return not any(sheet.abstains or any(entry.value for entry in sheet.entries) for sheet in self.sheets)

    def answers(self) -> list[Json | None]:
        """None for another district's question. Raises Invalid once every faulty question has its own `error`."""
        if self.needs_district:
            raise Invalid("district_needed", _("Choose your district first."))
        answers = {}
        for sheet in self.sheets:
            position = sheet.question.position
            try:
                answers[position] = sheet.answer()
                reader = AnswerReader(sheet.question, list(sheet.question.options.all()))
                self.checked[position] = reader.read(answers[position])
            except Invalid as fault:
                sheet.error = fault.detail
        if any(sheet.error for sheet in self.sheets):
            raise Invalid("invalid_answer", _("Your answers are kept below. Mend this, then submit again:"))
        return [answers.get(question.position) for question in self.questions]
