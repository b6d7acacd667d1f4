"""OpenDocument spreadsheets."""

from tallying.formats.layouts.detection import SETTINGS
from tallying.formats.layouts.workbook import read_workbook
from tallying.formats.registry import Format
from tallying.formats.workbooks import SHEET

FORMAT = Format("ods", "OpenDocument spreadsheet", (".ods",), read_workbook, settings=(SHEET, *SETTINGS))
