"""A whole result document."""

from collections.abc import Callable
from functools import cached_property

from tallying.engine.document import Json
from tallying.report.question import QuestionReport
from tallying.report.result import IN_PAGE, Limits, QuestionResult
from tallying.report.views import all_views
from wording import Money


class Report:
    """Amounts have `decimals` decimals, by default as many as the currency has.

    Where figures are served at `{figure_url}{question}/{name}`, they link there. `remark` is written on every download.
    `reword` gives a question, from its number and its entry, the title and labels to show.
    """

    def __init__(
        self,
        document: Json,
        *,
        currency: str = "",
        decimals: int | None = None,
        figure_url: str = "",
        remark: str = "",
        reword: Callable[[int, Json], Json] = lambda _number, question: question,
    ) -> None:
        self.document, self._money = document, Money(currency, decimals)
        self._figure_url, self._remark, self._reword = figure_url, remark, reword
        self.numbers = range(1, len(document["questions"]) + 1)

    @cached_property
    def questions(self) -> list[QuestionReport]:
        return [self.question(number) for number in self.numbers]

    def question(self, number: int, limits: Limits = IN_PAGE) -> QuestionReport:
        """Numbered from 1. Its figures are cut to the `limits`."""
        questions = self.document["questions"]
        result = QuestionResult(self.document, self._reword(number, questions[number - 1]), self._money, limits)
        view = next(view for view in all_views() if view.suits(result))
        return view(result, number, alone=len(questions) == 1, figure_url=self._figure_url, remark=self._remark)
