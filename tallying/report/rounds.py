"""A count's sheet: a table of its rounds, and where votes move between them, a small bar for each option in each."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from tallying.engine.document import Json
from tallying.report.figure import Figure, Sheet, cut_line
from tallying.report.result import WHOLE, QuestionResult
from tallying.report.strips import Row, Strips, column_headings, in_column
from tallying.report.svg import Markup, across, join, shape, stroke
from wording.language import gettext as _
from wording.values import number

ELECTED, OUT = "✓", "✕"
DECIMALS = 6
# Their figures are not votes that move, so bars would say nothing.
TABLES_ONLY = ("one-round", "places-in-turn")


def rounds_figure(result: QuestionResult, block: Json, order: list[str]) -> Figure:
    every, fitting = dict(enumerate(block["rounds"], 1)), result.limits.rounds
    # The first choices and the end of the count tell the most.
    numbers = list(every) if len(every) <= fitting else [1, *list(every)[1 - fitting :]]
    # Format 1 has one quota, for all rounds.
    stages = [every[each] | {"quota": every[each].get("quota") or block["quota"]} for each in numbers]
    winners = {key for stage in every.values() for key in stage["elected"]}
    counted = dict.fromkeys(key for stage in every.values() for key in stage["totals"])
    listed = [key for key in dict.fromkeys([*order, *counted]) if key in counted]
    keys = [key for at, key in enumerate(listed) if at < result.limits.grid or key in winners]
    cuts = [cut_line(len(keys), len(listed))]
    if len(numbers) < len(every):
        cuts.append(_("Rounds 2 to %d are left out.") % (numbers[1] - 1))
    sheet = _sheet(result, stages, numbers, keys)
    figure = Figure(block["title"], sheet, about=_caption(block, stages), cut=" ".join(filter(None, cuts)))
    figure.steps = [
        _("Round %(number)d: %(steps)s") % {"number": each, "steps": " ".join(map(result.words.say, steps))}
        for each, steps in enumerate(block.get("steps", ()), 1)
        if each in numbers and steps
    ]
    if block["code"] not in TABLES_ONLY and len(numbers) <= WHOLE.rounds:
        scale = column_headings(sheet.headings[1:] if len(numbers) <= 4 else list(map(str, numbers)))
        figure.drawing = Strips(_bars(result, stages, keys, winners), scale=scale, columns=round(1.5 * len(stages)))
        figure.legend = _("The tick on each bar is the quota.") if block["quota"] else ""
    return figure


def _sheet(result: QuestionResult, stages: list[Json], numbers: list[int], keys: list[str]) -> Sheet:
    label = result.words.label
    below: list[list[Any]] = [
        [_("No choice left"), *(stage["exhausted"] for stage in stages)],
        [_("Quota"), *(stage["quota"] for stage in stages)],
        *(
            [_("Keep value of %s") % label(key), *((each.get("keep") or {}).get(key) for each in stages)]
            for key in keys
        ),
    ]
    below = [row for row in below if any(row[1:])]
    lines = [[label(key), *(_votes(stage, key, DECIMALS) for stage in stages)] for key in keys]
    lines += [[title, *("" if each is None else number(each, DECIMALS) for each in row)] for title, *row in below]
    values = [[label(key), *(stage["totals"].get(key) for stage in stages)] for key in keys] + below
    for title, fate in ((_("Elected"), "elected"), (_("Out"), "eliminated")):
        if any(stage[fate] for stage in stages):
            values.append([title, *(", ".join(map(label, stage[fate])) for stage in stages)])
    return Sheet([result.option_heading, *(_("Round %d") % each for each in numbers)], lines, values=values)


def _caption(block: Json, stages: list[Json]) -> str:
    marked = any(stage["elected"] or stage["eliminated"] for stage in stages)
    legend = _("Each column is a round: ✓ is elected, and ✕ goes out.") if marked else ""
    fixed = block["quota"] and all(stage["quota"] == block["quota"] for stage in stages)
    quota = _("The quota is %s.") % number(block["quota"], DECIMALS) if fixed else ""
    return " ".join(filter(None, [block["caption"], legend, quota]))


def _bars(result: QuestionResult, stages: list[Json], keys: list[str], winners: set[str]) -> list[Row]:
    high = max(votes or 0 for stage in stages for votes in [stage["quota"], *stage["totals"].values()]) or 1

    @cache
    def strip(key: str) -> Markup:
        return join(_cell(stages, column, key, high) for column in range(len(stages)))

    label = result.words.label
    return [Row(str(at), label(key), partial(strip, key), leads=key in winners) for at, key in enumerate(keys, 1)]


def _cell(stages: list[Json], column: int, key: str, high: float) -> Markup:
    stage, columns = stages[column], len(stages)
    if key not in stage["totals"]:
        return join([])
    left, width = (column + 0.06) / columns, 0.88 / columns
    box: Json = {"x": across(left), "y": 17, "height": 7, "rx": 2}
    elected = any(key in earlier["elected"] for earlier in stages[: column + 1])
    tone = "lead" if elected else "against" if key in stage["eliminated"] else "rest"
    marks = [
        in_column(column, columns, _votes(stage, key, 1 if high < 100 else 0), 14),
        shape("rect", "track", width=across(width), **box),
        shape("rect", tone, width=across(width * max(stage["totals"][key], 0) / high), **box),
    ]
    if stage["quota"]:
        x = across(left + width * stage["quota"] / high)
        marks.append(stroke("line", "ink", x1=x, x2=x, y1=15, y2=26))
    return join(marks)


def _votes(stage: Mapping[str, Any], key: str, decimals: int) -> str:
    if key not in stage["totals"]:
        return ""
    sign = ELECTED if key in stage["elected"] else OUT if key in stage["eliminated"] else ""
    return f"{sign} {number(stage['totals'][key], decimals)}".lstrip()
