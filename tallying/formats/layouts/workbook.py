"""The sheet of a workbook that holds the ballots."""

from tallying.engine import Election
from tallying.formats.errors import FileError
from tallying.formats.layouts.deciding.decision import NoBallots
from tallying.formats.layouts.loading_rows import table_of_rows
from tallying.formats.layouts.reading import read_table
from tallying.formats.source import Source
from tallying.formats.workbooks import open_sheets, sheet_rows


def read_workbook(source: Source) -> Election:
    sheets = sorted(open_sheets(source), key=lambda sheet: -sheet.height)
    found, refusals = {}, []
    for sheet in sheets:
        trial = source.trial()
        try:
            found[sheet.name] = read_table(table_of_rows(sheet_rows(sheet), trial)), trial
        except FileError as error:
            refusal = FileError("on-sheet", error.line or trial.line, cause=error.reason, sheet=sheet.name)
            refusal.columns = error.columns
            if not isinstance(error, NoBallots) and not found:
                raise refusal from None
            refusals.append(refusal)
    if not found:
        raise refusals[0] if refusals else FileError("empty-workbook")
    if len(found) > 1:
        raise FileError("several-sheets", sheets=list(found))
    name, (election, trial) = found.popitem()
    others = [sheet.name for sheet in sheets if sheet.name != name]
    source.tell("ballots-sheet", case="among" if others else "only", sheet=name, others=others)
    source.account += trial.account
    source.skipped, source.best, source.columns = trial.skipped, trial.best, trial.columns
    return election
