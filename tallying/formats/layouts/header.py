"""Finding a table's header among titles, and reading the header records that survey tools write."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from tallying.engine.names import fold
from tallying.engine.settings import Setting, whole_number
from tallying.formats.columns import COLUMNS, TITLE_ROWS, given_names, row_of_headings
from tallying.formats.delimited import Row
from tallying.formats.errors import FileError
from tallying.formats.layouts.headings import Heading
from tallying.formats.layouts.roles import ROLES
from tallying.formats.limits import MAX_ROWS
from tallying.formats.numerals import is_bare_score, read_rank
from tallying.formats.pile import clean
from tallying.formats.source import Source
from wording.language import gettext_noop as _

HEADER = Setting("header", _("The line that holds the headings, or 0 if none does."), parse=whole_number(0, MAX_ROWS))
TITLE_CELLS = 10
ROWS_COMPARED = 60
QUALTRICS_ID = re.compile(r"(.+)_\d+")
RANKING_SIGN = re.compile(r"[^\s>]\s*>\s*[^\s\d=]|;[^;]*;$")
LIST_SIGN = re.compile(r"[>=,;]")


@dataclass(frozen=True)
class Header:
    """It takes up rows `start` to `stop` of the sample: none, if the table starts with a ballot."""

    headings: list[Heading]
    start: int
    stop: int
    tool: str = ""

    @cached_property
    def exported(self) -> bool:
        """Whether Rankwell wrote it. “Unranked” could be anybody's heading, so it needs our others beside it."""
        signs = [each for each in self.headings if each.statement and each.statement[0] == "unranked"]
        if any(each.text.startswith("unranked") for each in signs):
            return True
        words = {each.words for each in self.headings}
        if words >= {"count", "shown", "ranking"}:
            return bool(signs) or "lengths" in words
        return bool(signs) and "count" in words and any(each.question is not None for each in self.headings)

    @property
    def absent(self) -> bool:
        return self.start == self.stop


def find_header(sample: Sequence[Row], source: Source) -> Header:
    line = source.setting(HEADER)
    rows = [row.cells for row in sample]
    if line is None and (stacked := _stacked_header(rows)):
        return stacked
    if line is None:
        named = given_names(source.setting(COLUMNS), ROLES)
        start = row_of_headings(sample, lambda _row: 0, named)
        start = _first_after_titles(rows) if start is None else start
    elif (start := next((at for at, row in enumerate(sample) if line in (0, row.line)), -1)) < 0:
        raise FileError("bad-header-line", line=line)
    if line == 0 or (line is None and _is_ballot(rows[start], rows[start + 1 :])):
        return _no_header(rows, start)
    first, *others = rows[start : start + 3]
    if others and _is_qualtrics(first, others):
        records = 2 + any(cell.startswith('{"ImportId"') for row in others[1:] for cell in row)
        return Header(_qualtrics_headings(first, others[0]), start, start + records, "Qualtrics")
    if _is_surveymonkey(first, rows[start + 1 :]):
        return Header(_spanned_headings(first, others[0]), start, start + 2, "SurveyMonkey")
    return Header([Heading.parse(cell) for cell in first], start, start + 1)


def looks_like_table(sample: Sequence[Row], source: Source) -> bool:
    """Whether text has a header, and so is not a ballot a line."""
    header = find_header(sample, source)
    headings = [heading for heading in header.headings if heading.text]
    body = [row.cells for row in sample[header.stop :]]
    if header.absent or not body:
        return bool(body) and all(map(is_result, body[:2]))
    if header.tool or names_layout(headings) or [heading.role for heading in headings] == ["ranking"]:
        return True
    if len(headings) < 2 or all(heading.text.isdecimal() for heading in headings):
        return False
    if any(heading.text[0] == "#" != heading.text or RANKING_SIGN.search(heading.text) for heading in headings):
        return False
    ranked = sum(map(has_ranks, body))
    names_numbers = any(read_rank(heading.text) in range(1, len(headings) + 1) for heading in headings)
    is_form = any(heading.bookkeeping or heading.everyday for heading in headings)
    lists = sum(any(map(RANKING_SIGN.search, cells[1:])) for cells in body) if is_form else 0
    return 2 * max(ranked * (not names_numbers), lists) > len(body)


def _stacked_header(rows: Sequence[list[str]]) -> Header | None:
    """Questions above their options, above a row that heads the columns on their left, as in cast vote records."""
    for at in range(min(len(rows) - 3, TITLE_ROWS)):
        questions, labels, others, first = rows[at : at + 4]
        indent = next((column for column, cell in enumerate(labels) if cell), 0)
        if not indent or any(questions[:indent]) or not any(questions[indent : indent + 1]) or not others[0]:
            continue
        if not has_ranks(others) and 2 * sum(cell in ("", "0", "1") for cell in first[indent:]) > len(first) - indent:
            titles = [re.sub(r"\s*\([^()]*=[^()]*\)$", "", cell) for cell in questions]  # “Mayor (Vote For=1)”
            plain = [Heading(clean(cell), clean(cell), aside=True) for cell in [*others, *[""] * indent][:indent]]
            return Header(plain + _spanned_headings(titles, labels)[indent:], at, at + 3)
    return None


def names_layout(headings: Sequence[Heading]) -> bool:
    """Whether these headings alone show that the table holds ballots."""
    roles = {heading.role for heading in headings}
    return (
        {"left", "right", "winner"} <= roles
        or {"left", "right", "left_score", "right_score"} <= roles
        or ({"left", "right"} <= roles and any(heading.words == "score" for heading in headings))
        or {"winner", "loser"} <= roles
        or ("option" in roles and not roles.isdisjoint({"rating", "points", "rank"}))
        or ("ranking" in roles and sum(bool(heading.text) for heading in headings) > 1)
        or sum(heading.place is not None for heading in headings) > 1
    )


def has_ranks(cells: Sequence[str]) -> bool:
    return any(read_rank(cell) is not None for cell in cells)


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell]


def _extent(cells: Sequence[str]) -> int:
    return max((at + 1 for at, cell in enumerate(cells) if cell), default=0)


def _heads_ballots_beside_an_index(cells: Sequence[str], below: Sequence[list[str]]) -> bool:
    """As pandas and R save one column: `,ranking` above `0,A>B`."""
    extent = _extent(cells)
    return extent > 1 and bool(below) and _extent(below[0]) == extent and bool(LIST_SIGN.search(below[0][extent - 1]))


def _first_after_titles(rows: Sequence[list[str]]) -> int:
    lone = None
    for at, cells in enumerate(rows[:TITLE_ROWS]):
        filled = _filled(cells)
        if len(filled) == 1 and Heading.parse(filled[0]).role == "ranking":
            if _heads_ballots_beside_an_index(cells, rows[at + 1 :]):
                return at
            lone = at
        elif not _is_title(cells, rows[at + 1 :]):
            is_header = names_layout(list(map(Heading.parse, cells))) or any(map(has_ranks, rows[at + 1 : at + 3]))
            return at if lone is None or (is_header and len(filled) > 1) else lone
    return lone or 0


def _is_title(cells: Sequence[str], below: Sequence[list[str]]) -> bool:
    filled, near = _filled(cells), below[:TITLE_ROWS]
    if len(filled) > TITLE_CELLS:
        return False
    if names_layout(list(map(Heading.parse, cells))) or _is_surveymonkey(cells, below) or _is_ballot(cells, below):
        return False
    if len(filled) == 1:
        widths = [len(_filled(row)) for row in near]
        return max(widths, default=0) > 1 or any(Heading.parse(_filled(row)[0]).role == "ranking" for row in near)
    if filled[0].endswith(":") and len(filled) == 2:
        return True
    for row, following in pairwise(near):  # a caption such as “Exported,2027-01-31” lies above a row of headings
        wider = len(_filled(row)) > len(filled) and _extent(row) > _extent(cells)
        if _heads(row, following) and len(_filled(row)) >= len(filled) and not has_ranks(cells):
            return True
        if wider:
            return not has_ranks(row)
    return False


def _heads(cells: Sequence[str], following: Sequence[str]) -> bool:
    """Whether this row names a layout. `1st,2nd` does so only above options: above more ranks it is a ballot."""
    headings = list(map(Heading.parse, cells))
    under_places = [cell for heading, cell in zip(headings, following, strict=False) if heading.place]
    return names_layout(headings) and not has_ranks(under_places)


def _is_ballot(cells: Sequence[str], below: Sequence[list[str]]) -> bool:
    """Headings do not come up again among the answers, as a ballot's names do."""
    names = {fold(cell) for cell in cells if cell and read_rank(cell) is None}
    near = below[:ROWS_COMPARED]
    if is_result(cells) and all(map(is_result, near[:1])):
        return True
    if names_layout(list(map(Heading.parse, cells))):
        return any(set(row) <= set(cells) and row != cells for row in near)
    if len(_filled(cells)) == 1 and RANKING_SIGN.search(_filled(cells)[0]):
        return True
    others = [row for row in near if row != cells] or near
    return 2 * len(names & {fold(cell) for row in others for cell in row}) >= len(names) > 0


def is_result(cells: Sequence[str]) -> bool:
    """Two names and a score, as in `Otters,2-1,Foxes` or `Otters,2,Foxes,1`."""
    names = [cell for cell in cells if any(map(str.isalpha, cell))]
    goals = [cell for cell in cells if cell.isdecimal() and len(cell) < 4]
    scored = sum(map(is_bare_score, cells)) in (1, 2) or (len(names), len(goals), len(cells)) == (2, 2, 4)
    headings = map(Heading.parse, names)
    return len(names) > 1 and scored and not any(each.role or each.bookkeeping or each.everyday for each in headings)


def _no_header(rows: Sequence[list[str]], start: int) -> Header:
    width = max(map(_extent, rows[start:]))
    return Header([Heading.parse("ranking" if width == 1 else "")] * width, start, start)


def _is_qualtrics(ids: Sequence[str], below: Sequence[list[str]]) -> bool:
    if any(cell.startswith('{"ImportId"') for row in below for cell in row):
        return True
    return sum(bool(QUALTRICS_ID.fullmatch(id) and " - " in text) for id, text in zip(ids, below[0], strict=False)) > 1


def _qualtrics_headings(ids: Sequence[str], labels: Sequence[str]) -> list[Heading]:
    labels = [*labels, *[""] * len(ids)]
    headings = [
        Heading(clean(label or id), id, aside=True, excludes=id in ("Status", "DistributionChannel"))
        for id, label in zip(ids, labels, strict=False)
    ]
    grids = defaultdict(list)
    for at, id in enumerate(ids):
        if (match := QUALTRICS_ID.fullmatch(id)) and not re.search("_DO$|_TEXT", match[1]):
            grids[match[1]].append(at)
    titles: set[str] = set()
    for name, columns in grids.items():
        prefix, dash, _ = _common_start([labels[at] for at in columns]).rpartition(" - ")
        title = clean(prefix.partition("\n")[0]) or name
        title = f"{title} ({name})" if title in titles else title
        titles.add(title)
        for at in columns:
            label = clean(labels[at][len(prefix + dash) :]) or ids[at]
            headings[at] = Heading(f"{title} [{label}]", label, title)
    return headings


def _common_start(texts: Sequence[str]) -> str:
    return "".join(column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False)))


def _is_surveymonkey(first: Sequence[str], below: Sequence[list[str]]) -> bool:
    if len(below) < 2 or len(_filled(first)) < 2 or not first[0] or below[0][0]:
        return False
    spanned = [label for at, label in enumerate(below[0]) if label and not any(first[at : at + 1])]
    answers = {cell for row in below[1:ROWS_COMPARED] for cell in row}
    return bool(spanned) and answers.isdisjoint(spanned) and any(row[0] for row in below[1:3])


def _spanned_headings(questions: Sequence[str], labels: Sequence[str]) -> list[Heading]:
    headings, title = [], ""
    for at in range(max(len(questions), len(labels))):
        question, label = (clean("".join(row[at : at + 1])) for row in (questions, labels))
        title = question or title
        if label in ("", "Response", "Open-Ended Response", "Other (please specify)"):
            headings.append(Heading.parse(question))
        else:
            headings.append(Heading(f"{title} [{label}]", label, title))
    return headings
