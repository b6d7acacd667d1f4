"""Shaded grids: head to head, how each option was ranked, and any matrix that a method gives."""

from collections.abc import Sequence

from django.contrib.humanize.templatetags.humanize import ordinal
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from tallying.engine.document import Json
from tallying.report.figure import Figure, Sheet, cut_line
from tallying.report.reading import Reading
from tallying.report.strips import Row, Strips, cell, column_headings, in_column
from tallying.report.svg import join, wrap
from tallying.report.wording import number, percent

MOST_NAMED_COLUMNS = 6
MOST_NAMED_ON_A_PHONE = 4
ROOMY_COLUMNS = 8


def head_to_head(reading: Reading) -> Figure:
    keys = reading.order[: reading.limits.grid]
    labels = [reading.words.label(key) for key in keys]
    votes = [[reading.preferring(first, second) for second in keys] for first in keys]
    as_counts = all(len(number(each)) <= 3 for row in votes for each in row)
    rows = []
    for at, label in enumerate(labels):
        duels = [(column, votes[at][column], votes[column][at]) for column in range(len(keys)) if column != at]
        marks = join(_duel(column, len(keys), won, lost, as_counts) for column, won, lost in duels)
        rows.append(Row(str(at + 1), label, marks))
    lines = [
        [label, *("" if column == at else number(each) for column, each in enumerate(votes[at]))]
        for at, label in enumerate(labels)
    ]
    if reading.shape == "pairs":
        caption = _("Wins of the option in the row over the one in the column. A draw is half a win each.")
    else:
        caption = _("Votes that put the option in the row above the one in the column.")
    if not as_counts:
        caption += " " + _("The chart gives them in percent of those that chose between the two.")
    caption += " " + _("Bold on blue is ahead; orange is behind.")
    drawing = Strips(rows, scale=_option_headings(labels), columns=len(keys))
    cut = cut_line(len(keys), len(reading.order))
    return Figure(_("Head to head"), Sheet([_("Option"), *labels], lines), drawing, caption, cut)


def places_given(reading: Reading) -> Figure:
    keys, weight = reading.order[: reading.limits.grid], reading.question["weight"]
    given = [reading.question["places"][reading.position[key]] for key in keys]
    used = max((place + 1 for row in given for place, votes in enumerate(row) if votes), default=1)
    shown = used if used < reading.limits.grid else reading.limits.grid - 3
    columns = [(str(ordinal(place + 1)), [row[place] for row in given]) for place in range(shown)]
    columns += [(_("Lower"), [sum(row[shown:]) for row in given])] * (shown < used)
    unranked = [max(round(weight - sum(row), 6), 0) for row in given]
    columns += [(_("None"), unranked)] * any(unranked)
    headings, votes = [heading for heading, _votes in columns], list(zip(*(each for _, each in columns), strict=True))
    labels = [reading.words.label(key) for key in keys]
    shares = [[each / weight for each in row] for row in votes]
    caption = _("The percentage of votes that gave each option each place. Options tied on a ballot share a place.")
    if any(unranked):
        caption += " " + _("“None” is those that did not rank it.")
    lines = [[label, *map(number, row)] for label, row in zip(labels, votes, strict=True)]
    short = headings if len(headings) <= ROOMY_COLUMNS else [*map(str, range(1, shown + 1)), *headings[shown:]]
    if len(short) > ROOMY_COLUMNS and shown < used:
        short[shown] = f"{shown + 1}+"
    drawing = heat_grid(labels, column_headings(short), shares, "percent")
    cut = cut_line(len(keys), len(reading.order))
    return Figure(_("How each option was ranked"), Sheet([_("Option"), *headings], lines), drawing, caption, cut)


def matrix_figure(reading: Reading, block: Json, order: Sequence[str]) -> Figure:
    most, position = reading.limits.grid, {key: index for index, key in enumerate(block["rows"])}
    keys = [key for key in dict.fromkeys([*order, *position]) if key in position][:most]
    labels = [reading.words.label(key) for key in keys]
    if block["columns"]:
        headings = block["columns"][:most]
        values = [block["values"][position[key]][:most] for key in keys]
    else:
        headings = labels
        values = [[block["values"][position[key]][position[other]] for other in keys] for key in keys]
    lines = [
        [label, *(reading.words.cell(value, block["style"]) for value in row)]
        for label, row in zip(labels, values, strict=True)
    ]
    scale = column_headings(headings) if block["columns"] else _option_headings(labels)
    fits = block["style"] == "percent" or all(len(each) <= 4 for line in lines for each in line[1:])
    drawing = heat_grid(labels, scale, values, block["style"]) if fits else None
    cut = cut_line(most, len(position))
    unsigned = _("Figures are in percent.") if block["style"] == "percent" and len(headings) > ROOMY_COLUMNS else ""
    caption = f"{reading.words.prose(block['caption'])} {unsigned}".strip()
    return Figure(block["title"], Sheet([_("Option"), *headings], lines), drawing, caption, cut)


def heat_grid(labels: Sequence[str], scale: SafeString, values: Sequence[Sequence[float]], style: str) -> Strips:
    columns, high = len(values[0]), max(abs(value) for row in values for value in row)

    def shaded(column: int, value: float) -> SafeString:
        written = _percentage(value, columns) if style == "percent" else number(value)
        tone = "track" if not value else "lead" if value > 0 else "against"
        return cell(column, columns, written, tone, abs(value) / (high or 1))

    rows = [
        Row(str(at), label, join(shaded(*each) for each in enumerate(row)))
        for at, (label, row) in enumerate(zip(labels, values, strict=True), 1)
    ]
    return Strips(rows, scale=scale, columns=columns)


def _duel(column: int, columns: int, won: float, lost: float, as_counts: bool) -> SafeString:
    if not won + lost:
        return cell(column, columns, "–", "track", 0)
    written = number(won) if as_counts else _percentage(won / (won + lost), columns)
    tone = "track" if won == lost else "lead" if won > lost else "against"
    return cell(column, columns, written, tone, 0.15 + 0.85 * abs(won - lost) / (won + lost), strong=won > lost)


def _percentage(share: float, columns: int) -> str:
    """Narrow cells have no room for the sign."""
    return percent(share) if columns <= ROOMY_COLUMNS else percent(share).rstrip("%")


def _option_headings(labels: Sequence[str]) -> SafeString:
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
