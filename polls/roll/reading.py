"""Reads a roll from a file, pasted text or JSON. Every line ends up as a voter or as a stated fault."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from polls.refusals import Invalid, TooLarge
from polls.roll.rules import MAX_VOTERS
from tallying.engine.names import fold, tidy
from tallying.formats import FileError
from tallying.formats.delimited import Row
from tallying.formats.numerals import decimal_mark_of, read_decimal
from tallying.formats.sheets import read_rows

MAX_BYTES = 15 << 20
LISTED_TYPES = {"email": (str,), "name": (str, type(None)), "weight": (int, float)}
HEADING_ROWS = 20
ADDRESS_HEADING = re.compile(r"(?!no |.*\b(unknown|missing|none)$)(.*[ _-])?(e?mail|courriel|correo|address)[^.]*")
PLAIN_HEADING = re.compile(r"e-?mail( address)?")
NAME_HEADING = re.compile(
    r"((full|first|last|given|family|member|voter|display)[ _-]?|sur|fore|vor|nach)?name|(pré)?nom"
)
WEIGHT_HEADING = re.compile(r"((vote|voting|voter)[ _-]?)?weights?")
# What mail programs and web pages leave around an address that is copied from them.
NAMED_ADDRESS = re.compile(r"([^<>@]*)<([^<>]*)>")
LISTED_ADDRESS = re.compile(r"[^<>@;]{0,200}<[^<>]{0,300}>|[^\s,;]+")
INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
FULL_WIDTH = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
CONTROLS = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


class Entry(NamedTuple):
    line: int
    email: str
    name: str = ""
    weight: float = 1.0


class Fault(NamedTuple):
    line: int
    text: str
    reason: str


@dataclass
class Reading:
    entries: list[Entry] = field(default_factory=list)
    bad: list[Fault] = field(default_factory=list)
    account: list[str] = field(default_factory=list)  # which columns were read as what

    def add(self, line: int, address: str, name: str = "", weight: float = 1.0) -> None:
        text = tidy(CONTROLS.sub(" ", INVISIBLE.sub("", address[:500])))
        named = NAMED_ADDRESS.fullmatch(text)
        email = (named[2] if named else text).strip(" ,;").lower().removeprefix("mailto:")
        if not email:
            self.refuse(line, name, _("There is no e-mail address."))
        elif not _is_address(email):
            self.refuse(line, text, _("This is not one e-mail address."))
        else:
            name = name or (named[1].strip(' ",') if named else "")
            self.entries.append(Entry(line, email, tidy(CONTROLS.sub(" ", name))[:200], weight))

    def refuse(self, line: int, text: str, reason: str) -> None:
        self.bad.append(Fault(line, CONTROLS.sub(" ", text)[:120], reason))


def read_listed(voters: Sequence[Any]) -> Reading:
    """The API's own JSON, in which a voter's place in the list stands for their line."""
    reading = Reading()
    for line, voter in enumerate(voters, 1):
        known = isinstance(voter, dict) and "email" in voter
        if not known or not all(type(value) in LISTED_TYPES.get(name, ()) for name, value in voter.items()):
            message = _(
                "Voter %d must be an object with the text “email”, and may have “name” and the number “weight”."
            )
            raise Invalid("invalid", message % line)
        reading.add(line, voter["email"], voter.get("name") or "", voter.get("weight", 1))
    return reading


def read_pasted(text: str) -> Reading:
    return _read_file(text.encode(errors="replace"), _("The pasted text"))


def read_upload(file: UploadedFile) -> Reading:
    return _read_file(file.read(MAX_BYTES + 1), file.name or "")


def _read_file(data: bytes, name: str) -> Reading:
    """A table with or without headings, or addresses in one line, as a mail program lists them."""
    if len(data) > MAX_BYTES:
        raise TooLarge("too_large", _("A roll can be at most %d MB.") % (MAX_BYTES >> 20))
    try:
        rows = read_rows(data, name)
    except FileError as error:
        raise Invalid("invalid_file", str(error)) from None
    addresses = Counter(column for row in rows for column, cell in enumerate(row.cells) if "@" in cell)
    if not addresses:
        raise Invalid("no_addresses", _("There is no e-mail address in this. Give one voter to a line."))
    if len(rows) > MAX_VOTERS + 1:
        raise TooLarge("too_many_voters", _("A roll can have at most %s voters.") % f"{MAX_VOTERS:,}")
    if found := _find_headings(rows[:HEADING_ROWS], addresses):
        index, column = found
        reading = _read_table(rows[index].cells, rows[index + 1 :], column)
        for row in filter(_has_address, rows[:index]):
            reading.refuse(row.line, " ".join(row.cells).strip(), _("This stands above the headings."))
        return reading
    return _read_list(rows[0]) if len(rows) == 1 and "".join(rows[0].cells).count("@") > 1 else _read_lines(rows)


def _find_headings(rows: Sequence[Row], addresses: Counter[int]) -> tuple[int, int] | None:
    """The index of the row of headings, and the column of addresses."""
    start = next((index for index, row in enumerate(rows) if _has_address(row)), len(rows))
    # Upwards first, as a title such as “Mailing list” may stand above the headings. A title may also hold the
    # sender's address; below one, only a heading that is beyond doubt will do.
    for index in [*reversed(range(start)), *range(start + 1, len(rows))]:
        heading, cells = ADDRESS_HEADING if index < start else PLAIN_HEADING, rows[index].cells
        columns = [column for column in sorted(addresses) if heading.fullmatch(fold(cells[column][:80]))]
        if columns and not _has_address(rows[index]):
            return index, max(columns, key=addresses.__getitem__)
    return None


def _has_address(row: Row) -> bool:
    return any("@" in cell for cell in row.cells)


def _read_table(headings: Sequence[str], rows: Sequence[Row], address: int) -> Reading:
    names = [column for column, heading in enumerate(headings) if NAME_HEADING.fullmatch(fold(heading))]
    weights = [column for column, heading in enumerate(headings) if WEIGHT_HEADING.fullmatch(fold(heading))][:1]
    reading = Reading(account=_account(headings, [address], names, weights))
    mark = decimal_mark_of([row.cells[column].translate(FULL_WIDTH) for row in rows for column in weights])
    for line, cells in rows:
        try:
            weight = float(read_decimal(cells[weights[0]].translate(FULL_WIDTH), mark)) if weights else 1.0
        except FileError as error:
            reading.refuse(line, cells[address], _("Weight: %s") % error.cause)
        else:
            reading.add(line, cells[address], " ".join(cells[column] for column in names).strip(), weight)
    return reading


def _account(headings: Sequence[str], address: list[int], names: list[int], weights: list[int]) -> list[str]:
    others = [column for column, heading in enumerate(headings) if heading and column not in address + names + weights]
    sentences = [
        (_("Addresses are read from %s."), address),
        (_("Names are read from %s."), names),
        (_("Weights are read from %s."), weights),
        (_("Not used: %s."), others),
    ]
    return [
        sentence % ", ".join(f"“{headings[column][:40]}”" for column in columns[:12])
        for sentence, columns in sentences
        if columns
    ]


def _read_list(row: Row) -> Reading:
    reading = Reading()
    for address in LISTED_ADDRESS.findall(", ".join(row.cells)):
        reading.add(row.line, address)
    return reading


def _read_lines(rows: Sequence[Row]) -> Reading:
    reading = Reading()
    for line, cells in rows:
        addresses = [cell for cell in cells if "@" in cell]
        words = [cell for cell in cells if "@" not in cell and any(map(str.isalpha, cell))]
        if len(addresses) == 1:
            reading.add(line, addresses[0], " ".join(words[:2]))
        elif addresses:
            # They may be one person's, who would then have two votes.
            reading.refuse(line, ", ".join(addresses), _("There are several addresses. Give one voter to a line."))
        else:
            reading.refuse(line, " ".join(cells).strip(), _("There is no e-mail address."))
    if any(re.fullmatch(r"[\d.,]+", cell) for row in rows for cell in row.cells):
        reading.account.append(_("Numbers are not used. For weights, add the headings “email” and “weight”."))
    return reading


def _is_address(email: str) -> bool:
    try:
        validate_email(email)
    except ValidationError:
        return False
    # Quotes and encoded words are legal, but mail programs disagree on whom they name.
    return len(email) <= 254 and '"' not in email and "=?" not in email
