"""The generic blocks with which a method explains itself, so that a new method needs no template."""

from django.utils.translation import gettext as _

from tallying.engine.document import Json
from tallying.report.figure import Figure, Sheet, cut_line
from tallying.report.flow import flow_figure
from tallying.report.grids import matrix_figure
from tallying.report.reading import Counted, Reading
from tallying.report.rounds import rounds_figure
from tallying.report.translation import translated_block


def block_figure(reading: Reading, counted: Counted, block: Json) -> Figure:
    block = translated_block(block)
    match block["type"]:
        case "matrix":
            return matrix_figure(reading, block, counted.order)
        case "rounds":
            return rounds_figure(reading, block, counted.order)
        case "graph":
            return flow_figure(reading, block)
    return _table_figure(reading, block)


def lot_figure(reading: Reading, counted: Counted) -> Figure:
    draws = counted.result["lot"][: reading.limits.rows]
    lines = [[draw["decides"].capitalize(), " > ".join(map(reading.words.name, draw["order"]))] for draw in draws]
    caption = _("The lot decides only what a tie leaves open, and falls the same way on every recount.")
    return Figure(_("How the lot fell"), Sheet([_("Drawn for"), _("Order drawn")], lines, words=[1]), caption=caption)


def _table_figure(reading: Reading, block: Json) -> Figure:
    styles, rows = [column["style"] for column in block["columns"]], block["rows"][: reading.limits.rows]
    sheet = Sheet(
        [column["title"] for column in block["columns"]],
        [list(map(reading.words.cell, row, styles)) for row in rows],
        [at for at, style in enumerate(styles) if style in ("text", "option")],
    )
    cut = cut_line(len(rows), len(block["rows"]))
    return Figure(block["title"], sheet, caption=reading.words.prose(block["caption"]), cut=cut)
