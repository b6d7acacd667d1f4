"""Small files, and their ballots as text to compare."""

import io
import zipfile

import pytest
import xlsxwriter

from tallying.formats import FileError, read


def reading(text, name="ballots.csv", **settings):
    return read(text.encode() if isinstance(text, str) else text, name, settings)


def lines(question):
    """Each row as `2:A>B=C` or `A:5,B:1`, without the count if it is 1."""
    names, written = question.profile.options, []
    for ballot in question.profile:
        if ballot.values:
            text = ",".join(f"{names[item]}:{value:g}" for item, value in ballot.values.items())
        else:
            text = ">".join("=".join(sorted(names[item] for item in tier)) for tier in ballot.tiers)
        written.append(f"{ballot.count}:{text}" if ballot.count > 1 else text)
    return written


def only_question(text, name="ballots.csv", **settings):
    (question,) = reading(text, name, **settings).election.questions
    return question


def ballots(text, name="ballots.csv", **settings):
    return lines(only_question(text, name, **settings))


def skipped(text, name="ballots.csv", **settings):
    return {entry["reason"]: entry["count"] for entry in reading(text, name, **settings).preview()["skipped"]}


def refusal(text, name="ballots.csv", **settings):
    with pytest.raises(FileError) as caught:
        reading(text, name, **settings)
    assert str(caught.value).startswith(name)
    return str(caught.value)


def xlsx(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
    return file.getvalue()


def ods(rows_xml):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "table", "text"))
    table = f'<office:spreadsheet><table:table table:name="Votes">{rows_xml}</table:table></office:spreadsheet>'
    content = f"<office:document-content {spaces}><office:body>{table}</office:body></office:document-content>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{space}:manifest:1.0"/>',
            "content.xml": content,
        }
    )


def ods_row(*cells, repeated=1):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    return (
        f'<table:table-row table:number-rows-repeated="{repeated}">{"".join(map(cell.format, cells))}</table:table-row>'
    )


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
