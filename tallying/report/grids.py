"""Shaded grids: head to head, how each option was ranked, and any matrix that a method gives."""

from collections.abc import Sequence
from functools import cache, partial

from tallying.engine.document import Json
from tallying.report.figure import Figure, Sheet, cut_line
from tallying.report.result import QuestionResult
from tallying.report.strips import Row, Strips, cell, column_headings, in_column
from tallying.report.svg import Markup, join, wrap
from wording.language import gettext as _
from wording.values import number, ordinal, percent

MOST_NAMED_COLUMNS = 6
MOST_NAMED_ON_A_PHONE = 4
ROOMY_COLUMNS = 8


def head_to_head(result: QuestionResult) -> Figure:
    keys = result.order[: result.limits.grid]
    labels = [result.words.label(key) for key in keys]
    votes = [[result.preferring(first, second) for second in keys] for first in keys]
    written = {each: number(each) for each in set().union(*votes)}
    as_counts = all(len(each) <= 3 for each in written.values())

    @cache
    def duels(at: int) -> Markup:
        others = (column for column in range(len(keys)) if column != at)
        return join(_duel(column, len(keys), votes[at][column], votes[column][at], as_counts) for column in others)

    rows = [Row(str(at + 1), label, partial(duels, at)) for at, label in enumerate(labels)]
    lines = [
        [label, *("" if column == at else written[each] for column, each in enumerate(votes[at]))]
        for at, label in enumerate(labels)
    ]
    caption = result.say("duels-caption", case="pairs" if result.shape == "pairs" else "orders")
    legend = _("Bold on blue is ahead; orange is behind.")
    if not as_counts:
        legend = _("The chart gives them in percent of those that chose between the two.") + " " + legend
    drawing = Strips(rows, scale=_option_headings(labels), columns=len(keys))
    cut = cut_line(len(keys), len(result.order))
    return Figure(_("Head to head"), Sheet([result.option_heading, *labels], lines), drawing, caption, cut, legend)


def places_given(result: QuestionResult) -> Figure:
    keys, weight = result.order[: result.limits.grid], result.question["weight"]
    given = [result.question["places"][result.position[key]] for key in keys]
    used = max((place + 1 for row in given for place, votes in enumerate(row) if votes), default=1)
    shown = used if used < result.limits.grid else result.limits.grid - 3
    columns = [(ordinal(place + 1), [row[place] for row in given]) for place in range(shown)]
    columns += [(_("Lower"), [sum(row[shown:]) for row in given])] * (shown < used)
    unranked = [max(round(weight - sum(row), 6), 0) for row in given]
    columns += [(_("None"), unranked)] * any(unranked)
    headings, votes = [heading for heading, _votes in columns], list(zip(*(each for _, each in columns), strict=True))
    labels = [result.words.label(key) for key in keys]
    shares = [[each / weight for each in row] for row in votes]
    caption = result.say("how-ranked-caption")
    if any(unranked):
        caption += " " + _("“None” is those that did not rank it.")
    lines = [[label, *map(number, row)] for label, row in zip(labels, votes, strict=True)]
    short = headings if len(headings) <= ROOMY_COLUMNS else [*map(str, range(1, shown + 1)), *headings[shown:]]
    if len(short) > ROOMY_COLUMNS and shown < used:
        short[shown] = f"{shown + 1}+"
    drawing = heat_grid(labels, column_headings(short), shares, "percent")
    cut = cut_line(len(keys), len(result.order))
    return Figure(result.say("how-ranked"), Sheet([result.option_heading, *headings], lines), drawing, caption, cut)


def matrix_figure(result: QuestionResult, block: Json, order: Sequence[str]) -> Figure:
    most, position = result.limits.grid, {key: index for index, key in enumerate(block["rows"])}
    keys = [key for key in dict.fromkeys([*order, *position]) if key in position][:most]
    labels = [result.words.label(key) for key in keys]
    if block["columns"]:
        headings = block["columns"][:most]
        values = [block["values"][position[key]][:most] for key in keys]
    else:
        headings = labels
        values = [[block["values"][position[key]][position[other]] for other in keys] for key in keys]
    lines = [
        [label, *(result.cell(value, block["style"]) for value in row)]
        for label, row in zip(labels, values, strict=True)
    ]
    scale = column_headings(headings) if block["columns"] else _option_headings(labels)
    fits = block["style"] == "percent" or all(len(each) <= 4 for line in lines for each in line[1:])
    drawing = heat_grid(labels, scale, values, block["style"]) if fits else None
    cut = cut_line(most, len(position))
    unsigned = _("Figures are in percent.") if block["style"] == "percent" and len(headings) > ROOMY_COLUMNS else ""
    return Figure(
        block["title"], Sheet([result.option_heading, *headings], lines), drawing, block["caption"], cut, unsigned
    )


def heat_grid(labels: Sequence[str], scale: Markup, values: Sequence[Sequence[float]], style: str) -> Strips:
    columns, high = len(values[0]), max(abs(value) for row in values for value in row)

    def shaded(column: int, value: float) -> Markup:
        written = _percentage(value, columns) if style == "percent" else number(value)
        tone = "track" if not value else "lead" if value > 0 else "against"
        return cell(column, columns, written, tone, abs(value) / (high or 1))

    @cache
    def strip(at: int) -> Markup:
        return join(shaded(*each) for each in enumerate(values[at]))

    rows = [Row(str(at + 1), label, partial(strip, at)) for at, label in enumerate(labels)]
    return Strips(rows, scale=scale, columns=columns)


def _duel(column: int, columns: int, won: float, lost: float, as_counts: bool) -> Markup:
    if not won + lost:
        return cell(column, columns, "–", "track", 0)
    written = number(won) if as_counts else _percentage(won / (won + lost), columns)
    tone = "track" if won == lost else "lead" if won > lost else "against"
    return cell(column, columns, written, tone, 0.15 + 0.85 * abs(won - lost) / (won + lost), strong=won > lost)


def _percentage(share: float, columns: int) -> str:
    """Narrow cells have no room for the sign."""
    return percent(share) if columns <= ROOMY_COLUMNS else percent(share).replace("%", "").strip()


def _option_headings(labels: Sequence[str]) -> Markup:
    """The start of each name where there is room for it, and otherwise the number of its row."""
    if len(labels) > MOST_NAMED_COLUMNS:
        return column_headings([str(at + 1) for at in range(len(labels))])
    columns, headings = len(labels), []
    for at, label in enumerate(labels):
        narrow, wide = (wrap(f"{at + 1} {label}", room / columns, 13, 1)[0] for room in (280, 390))
        if columns > MOST_NAMED_ON_A_PHONE:
            narrow = str(at + 1)
        headings += [
            in_column(at, columns, narrow, 20, class_="when-narrow", display="none"),
            in_column(at, columns, wide, 20, class_="when-wide"),
        ]
    return join(headings)
