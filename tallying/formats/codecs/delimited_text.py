"""CSV, TSV and tables pasted from a spreadsheet."""

from collections.abc import Iterator
from itertools import islice

from tallying.engine import Election
from tallying.formats.delimited import SEPARATOR, SEPARATORS, delimited_rows, find_separator, write_csv
from tallying.formats.errors import FileError
from tallying.formats.layouts.export import ballot_rows
from tallying.formats.layouts.header import looks_like_table
from tallying.formats.layouts.loading_rows import table_of_text, without_rules
from tallying.formats.layouts.reading import SETTINGS, read_table
from tallying.formats.layouts.table import SAMPLE_ROWS
from tallying.formats.registry import EVERYTHING, Format
from tallying.formats.source import Source


def recognises(source: Source) -> bool:
    if any(name in source.given for name in ("layout", "header", "separator", "columns")):
        return True
    trial = source.trial()
    try:
        sample = list(islice(without_rules(delimited_rows(trial, find_separator(trial)), trial), SAMPLE_ROWS))
        return bool(sample) and looks_like_table(sample, trial)
    except FileError:
        return False


def read(source: Source) -> Election:
    separator = find_separator(source)
    source.tell("separator", case=next(name for name, sign in SEPARATORS.items() if sign == separator))
    return read_table(table_of_text(source, separator))


def write(election: Election) -> Iterator[bytes]:
    return write_csv(ballot_rows(election))


FORMAT = Format(
    name="csv",
    title="CSV",
    extensions=(".csv", ".tsv", ".tab"),
    read=read,
    write=write,
    recognises=recognises,
    settings=(SEPARATOR, *SETTINGS),
    holds=EVERYTHING,
    content_type="text/csv; charset=utf-8",
)
