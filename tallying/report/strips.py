"""Charts with one strip of marks for each option.

Marks are placed in percent of the width. A page sets each strip beside an HTML label, which wraps in any script and on
any screen; a download sets the same strips beside SVG text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tallying.report.svg import MUTED, Canvas, Markup, across, join, shape, stroke, tag, text, wrap

HEIGHT = 28
FIRST_ROWS = 12
PLACE_WIDTH, LABEL_WIDTH, VALUE_WIDTH, LINE = 36, 230, 124, 17


class Row(NamedTuple):
    place: str
    label: str
    marks: Markup | Callable[[], Markup]  # a grid's are drawn only when shown, as a download of its table needs none
    values: Sequence[str] = ()
    leads: bool = False

    @property
    def strip(self) -> Markup:
        return self.marks() if callable(self.marks) else self.marks


@dataclass
class Strips:
    rows: list[Row]
    headings: Sequence[str] = ()  # of the rows' values
    scale: Markup = field(default_factory=Markup)  # marks above the first strip
    columns: int = 0  # of cells, in a grid
    axis: Markup = field(default_factory=Markup)  # marks below the strips
    folds: bool = True  # whether a page may fold the later rows away

    template = "tallying/report/strips.html"

    @property
    def first_rows(self) -> list[Row]:
        """All who lead, and no fold for the sake of a few rows."""
        shown = max(FIRST_ROWS, sum(row.leads for row in self.rows))
        return self.rows if self.columns or not self.folds or len(self.rows) <= shown + 3 else self.rows[:shown]

    @property
    def further_rows(self) -> list[Row]:
        return self.rows[len(self.first_rows) :]

    def canvas(self) -> Canvas:
        width = max(400, 44 * self.columns)
        parts: list[Markup] = []
        y, foot = 0.0, [Row("", "", self.axis)] * bool(self.axis)
        for row in [Row("", "", self.scale, self.headings), *self.rows, *foot]:
            lines = wrap(row.label, LABEL_WIDTH - 16, 14, 4)
            height = max(HEIGHT, LINE * len(lines)) + 4
            parts.append(_drawn(row, lines, y + height / 2, width, size=14 if parts else 12))
            y += height
        return Canvas(PLACE_WIDTH + LABEL_WIDTH + width + VALUE_WIDTH * len(self.headings), y, join(parts))


def _drawn(row: Row, lines: Sequence[str], middle: float, width: float, size: int) -> Markup:
    left, base = PLACE_WIDTH + LABEL_WIDTH, middle + 5
    return tag(
        "g",
        text(row.place, 0, base, 12, color=MUTED),
        *(text(line, PLACE_WIDTH, base + LINE * (at - (len(lines) - 1) / 2)) for at, line in enumerate(lines)),
        tag("svg", row.strip, x=left, y=middle - HEIGHT / 2, width=width, height=HEIGHT, overflow="visible"),
        *(
            text(value, left + width + VALUE_WIDTH * at, base, size, text_anchor="end")
            for at, value in enumerate(row.values, 1)
        ),
        font_weight=600 if row.leads else 400,
    )


def bar(fraction: float, leads: bool) -> Markup:
    return _rule() + shape("rect", _tone(leads), y=5, width=across(fraction), height=18, rx=4)


def whisker(low: float, high: float) -> Markup:
    """An interval, to go over a bar."""
    ends = [stroke("line", "ink", x1=across(end), x2=across(end), y1=9, y2=19, stroke_width=1.5) for end in (low, high)]
    return join([stroke("line", "ink", x1=across(low), x2=across(high), y1=14, y2=14, stroke_width=1.5), *ends])


def dot_in_range(low: float, centre: float, high: float, leads: bool) -> Markup:
    return join(
        [
            _rule(),
            shape("rect", _tone(leads), x=across(low), y=8, height=12, rx=6, width=across(high - low), opacity=0.45),
            shape("circle", "lead" if leads else "ink", cx=across(centre), cy=14, r=5),
        ]
    )


def cell(column: int, columns: int, content: str, tone: str, depth: float, *, strong: bool = False) -> Markup:
    """The shade stays pale enough for the number on it to be read, on a light ground or a dark one."""
    opacity = 0.55 if tone == "track" else 0.08 + 0.47 * depth
    x, width = across((column + 0.03) / columns), across(0.94 / columns)
    box = shape("rect", tone, opacity=opacity, x=x, width=width, height=HEIGHT, rx=4)
    weight = 700 if strong else 400
    return box + in_column(column, columns, content, 18.5, font_weight=weight)


def in_column(column: int, columns: int, content: str, y: float, **attributes: str | float) -> Markup:
    size = 13 if columns <= 8 else 11
    return text(content, across((column + 0.5) / columns), y, size, text_anchor="middle", **attributes)


def column_headings(headings: Sequence[str]) -> Markup:
    return join(in_column(column, len(headings), heading, 20) for column, heading in enumerate(headings))


def _rule() -> Markup:
    """Leads the eye from a label to its value."""
    return shape("rect", "track", y=13, width="100%", height=2)


def _tone(leads: bool) -> str:
    return "lead" if leads else "rest"
