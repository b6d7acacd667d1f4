"""Excel and OpenDocument workbooks as rows of text."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any
from xml.parsers import expat

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from tallying.engine.names import fold
from tallying.engine.settings import Setting
from tallying.formats.delimited import Row, Trim
from tallying.formats.errors import FileError
from tallying.formats.limits import MAX_COLUMNS
from tallying.formats.source import Source
from tallying.formats.workbook_size import check_size
from wording.language import gettext_noop as _

SHEET = Setting("sheet", _("The name or number of the sheet to read."))
ZIP_SIGNATURE = b"PK\x03\x04"
OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"
CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_SHEET_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767
PIECE = 1 << 20
DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, CalamineError)
UNREADABLE = (OSError, EOFError, ValueError, LookupError, RuntimeError)


def is_workbook(source: Source) -> bool:
    return source.data.startswith((ZIP_SIGNATURE, OLD_EXCEL_SIGNATURE))


def open_sheets(source: Source) -> list[CalamineSheet]:
    """The sheet that the user names, or else every visible one that is not empty."""
    if source.data.startswith(OLD_EXCEL_SIGNATURE):
        raise FileError("old-workbook")
    wanted = source.setting(SHEET)
    try:
        check_size(source.data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        names = _sheet_names(book, wanted)
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except FileError:
        raise
    except DAMAGE + UNREADABLE:
        raise FileError("damaged-workbook") from None
    return [sheet for sheet in sheets if sheet.height]


def _sheet_names(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if wanted is None:
        return visible
    known = {str(number): name for number, name in enumerate(visible, 1)} | {fold(s.name): s.name for s in sheets}
    if fold(wanted) not in known:
        raise FileError("no-such-sheet", wanted=wanted, sheets=visible)
    return [known[fold(wanted)]]


def sheet_rows(sheet: CalamineSheet, trim: Trim = str.strip) -> Iterator[Row]:
    rows: Iterator[Sequence[Any]] = sheet.iter_rows(preserve_errors=True)
    for line, values in enumerate(rows, 1):
        if any(cells := list(map(trim, map(_text, values)))):
            yield Row(line, cells)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else repr(value)
    return str(getattr(value, "value", value)).replace("\0", "")


def write_xlsx(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Builds the workbook before returning, so that a refusal comes before any piece. Only the zip is in memory."""
    import xlsxwriter  # most processes never write a workbook

    file = io.BytesIO()
    with TemporaryDirectory() as folder, xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for line, row in enumerate(rows):
            if line == MAX_SHEET_ROWS or len(row) > MAX_COLUMNS:
                raise FileError("sheet-too-large", rows=MAX_SHEET_ROWS, columns=MAX_COLUMNS)
            for column, cell in enumerate(row):
                _write_cell(sheet, line, column, cell)
    file.seek(0)
    return iter(lambda: file.read(PIECE), b"")


def _write_cell(sheet: Any, line: int, column: int, cell: Any) -> None:
    if isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
        sheet.write_number(line, column, cell)
    elif cell is not None and (text := str(cell)):
        if len(text) >= MAX_CELL_LENGTH:
            raise FileError("too-long-for-a-sheet", text=text)
        # XlsxWriter takes text between <r> and </r> for its own markup.
        sheet.write_string(line, column, text + " " * text.endswith("</r>"))
