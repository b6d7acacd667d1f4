"""A whole result document, a page of questions at a time."""

from functools import cached_property

from django.core.paginator import Paginator

from tallying.engine.document import Json
from tallying.report.league import LeagueReport, is_league
from tallying.report.question import QuestionReport
from tallying.report.ratings import RatingsReport, is_rated
from tallying.report.reading import IN_PAGE, WHOLE, Reading
from tallying.report.spending import SpendingReport, spends_money
from tallying.report.wording import Money

QUESTIONS_ON_A_PAGE = 10
OWN_REPORTS = ((spends_money, SpendingReport), (is_league, LeagueReport), (is_rated, RatingsReport))


class Report:
    """What the template `tallying/report/report.html` shows.

    Amounts have `decimals` decimals, by default as many as the currency has. Where figures are served at
    `{figure_url}{question}/{name}`, they link there. `remark` is written on every download.
    """

    def __init__(
        self,
        document: Json,
        *,
        currency: str = "",
        decimals: int | None = None,
        page: int | str | None = 1,
        figure_url: str = "",
        remark: str = "",
    ) -> None:
        self.document, self._money = document, Money(currency, decimals)
        self._figure_url, self._remark = figure_url, remark
        self.page = Paginator(range(1, len(document["questions"]) + 1), QUESTIONS_ON_A_PAGE).get_page(page)

    @cached_property
    def questions(self) -> list[QuestionReport]:
        return [self.question(number) for number in self.page]

    def question(self, number: int, *, whole: bool = False) -> QuestionReport:
        """Numbered from 1. With `whole`, figures are not cut to what suits a page of many."""
        questions = self.document["questions"]
        reading = Reading(self.document, questions[number - 1], self._money, WHOLE if whole else IN_PAGE)
        alone = len(questions) == 1
        report = next((report for applies, report in OWN_REPORTS if applies(reading)), QuestionReport)
        return report(reading, number, alone=alone, figure_url=self._figure_url, remark=self._remark)
