"""Ballots in and out of files, without Django."""

from tallying.formats.errors import FileError
from tallying.formats.limits import (
    MAX_BALLOTS,
    MAX_BYTES,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_LINE_LENGTH,
    MAX_NAME_LENGTH,
    MAX_QUESTIONS,
    MAX_ROWS,
    MAX_UNPACKED_BYTES,
)
from tallying.formats.reading import Reading, read, reader_settings
from tallying.formats.results import RESULT_CONTENT_TYPES, write_results
from tallying.formats.writing import writable_formats, write

__all__ = [
    "MAX_BALLOTS",
    "MAX_BYTES",
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_LINE_LENGTH",
    "MAX_NAME_LENGTH",
    "MAX_QUESTIONS",
    "MAX_ROWS",
    "MAX_UNPACKED_BYTES",
    "RESULT_CONTENT_TYPES",
    "FileError",
    "Reading",
    "read",
    "reader_settings",
    "writable_formats",
    "write",
    "write_results",
]
