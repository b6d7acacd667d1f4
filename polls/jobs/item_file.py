"""Reads a file of items into a job's questions: one pool or many groups, and gold tasks."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from polls.jobs.item_records import GROUP, ID, IMAGE, NAME, PROMPT, TEXT, Record, read_records
from polls.kinds.crowd import KIND
from tallying.engine.document import Json
from tallying.engine.names import fold, tidy
from tallying.engine.profile import MAX_OPTIONS
from tallying.formats.errors import FileError, quoted
from tallying.formats.source import Source

MAX_TEXT = 20_000
MAX_NAME = 300
SHORT_TEXT = 200


class Reading(NamedTuple):
    questions: list[Json]  # as the API describes them, except that an image is still what the file calls it
    account: list[str]


class Columns(NamedTuple):
    """The heading that has each role, or an empty one."""

    id: str
    title: str
    text: str
    image: str
    group: str
    prompt: str
    gold: str


@dataclass
class Group:
    name: str
    prompt: str = ""
    records: list[Record] = field(default_factory=list)


def read_items(data: bytes, name: str, settings: Mapping[str, Any] = {}) -> Reading:
    """Raises FileError with the line and the cause."""
    source = Source(data, name, settings)
    with source.blamed():
        records = read_records(source, KIND.max_options)
        source.line = None
        if not records:
            raise FileError(_("There are no items here."))
        if len(records) > KIND.max_options:
            raise FileError(_("A job can have at most %s items.") % f"{KIND.max_options:,}")
        columns = _columns(records)
        _account_for(source, columns, records)
        # One style for the whole file, so that no item stands out by it.
        texts = (record.cells.get(columns.text, "") for record in records)
        short = not columns.title and all(len(text) <= SHORT_TEXT and "\n" not in text for text in texts)
        questions = [_question(group, columns, short) for group in _groups(records, columns)]
    return Reading(questions, source.account)


def _columns(records: Sequence[Record]) -> Columns:
    used = {name for record in records for name, cell in record.cells.items() if cell}

    def first(*names: str) -> str:
        return next((name for name in names if name in used), "")

    text, image = first(*TEXT), first(*IMAGE)
    # Beside a text or a picture, a name is likely to be that of its source, which workers must not see.
    title = first("title", *NAME) if text == "description" or not (text or image) else first("title")
    key = first(*ID, *(name for name in NAME if name != title))
    if not text:
        text, title = title, ""
    if not (text or image):
        raise FileError(_("No item has a “text” or an “image”. Give the items one of these headings."))
    return Columns(key, title, text, image, first(*GROUP), first(*PROMPT), first("gold"))


def _account_for(source: Source, columns: Columns, records: Sequence[Record]) -> None:
    if shown := [quoted(name) for name in (columns.prompt, columns.title, columns.text, columns.image) if name]:
        source.say(_("Workers see %s.") % ", ".join(shown))
    if columns.id:
        source.say(_("%s names each item in your results. Workers never see it.") % quoted(columns.id))
    if columns.group:
        source.say(_("Items with the same %s are compared. Workers never see it.") % quoted(columns.group))
    elif columns.prompt:
        source.say(_("Items with the same %s are compared.") % quoted(columns.prompt))
    if columns.gold:
        source.say(_("“gold” is an item’s right place in a gold task, with 1 for the best."))
    headings = dict.fromkeys(name for record in records for name in record.cells)
    if ignored := [quoted(name) for name in headings if name not in columns]:
        source.say(_("Not used: %s.") % ", ".join(ignored[:20]))


def _groups(records: Sequence[Record], columns: Columns) -> list[Group]:
    groups: dict[tuple[str, bool], Group] = {}
    for record in records:
        name, prompt = (record.cells.get(each, "") for each in (columns.group or columns.prompt, columns.prompt))
        loose_gold = not name and bool(_gold_place(record))
        group = groups.setdefault((fold(name), loose_gold), Group(_("Gold") if loose_gold else tidy(name)))
        if prompt and group.prompt and fold(prompt) != fold(group.prompt):
            cause = _("The group %s has another prompt further up. A group has one prompt.")
            raise FileError(cause % quoted(group.name), record.line)
        group.prompt = group.prompt or _within(prompt, MAX_TEXT, record)
        group.records.append(record)
    real = [group for group in groups.values() if not any(map(_gold_place, group.records))]
    if len(real) > 1 and (nameless := groups.get(("", False))):
        cause = _("This item has nothing under %s. Fill it in on every row.")
        raise FileError(cause % quoted(columns.group or columns.prompt), nameless.records[0].line)
    if any(group.name for group in real):
        _fill_prompts(list(groups.values()), needed=len(real) > 1)
    if len(groups) > KIND.max_questions:
        raise FileError(_("A job can have at most %s groups.") % f"{KIND.max_questions:,}")
    return list(groups.values())


def _fill_prompts(groups: Sequence[Group], *, needed: bool) -> None:
    """Without a prompt, workers would be shown the group's name, which may give a gold task away."""
    bare = [group for group in groups if not group.prompt]
    if len(bare) == len(groups):
        for group in bare:
            group.prompt = _("Put these in order.")
    elif faulty := [group for group in bare if needed or not any(map(_gold_place, group.records))]:
        cause = _("The group %s has no prompt, and others have one.")
        raise FileError(cause % quoted(faulty[0].name), faulty[0].records[0].line)


def _question(group: Group, columns: Columns, short: bool) -> Json:
    line = group.records[0].line
    if len(group.records) < 2:
        raise FileError(_("This item has no other to be compared with. A pool or group needs two or more."), line)
    if len(group.records) > MAX_OPTIONS:
        raise FileError(_("A pool or group can have at most %s items.") % f"{MAX_OPTIONS:,}")
    options, lines, tiers = [], dict[str, int](), defaultdict(list)
    for number, record in enumerate(group.records, 1):
        options.append(option := _option(record, number, columns, short))
        if fold(option["key"]) in lines:
            cause = _("%(item)s is also on line %(line)d. Remove one, or give each an id of its own.")
            raise FileError(cause % {"item": quoted(option["key"]), "line": lines[fold(option["key"])]}, record.line)
        lines[fold(option["key"])] = record.line
        if place := _gold_place(record):
            tiers[place].append(option["key"])
    gold = [tiers[place] for place in sorted(tiers)]
    if gold and len(gold[0]) == len(options):
        raise FileError(_("All items of this gold task have the same place. Number them from 1, the best."), line)
    title = Truncator(group.name).chars(MAX_NAME)
    return {"title": title, "description": group.prompt, "options": options, "gold": gold}


def _option(record: Record, number: int, columns: Columns, short: bool) -> Json:
    key, title, text, image = (record.cells.get(name, "") for name in columns[:4])
    if not (title or text or image):
        raise FileError(
            _("This item has nothing to show under %s.") % quoted(columns.text or columns.image), record.line
        )
    if columns.id and not key:
        raise FileError(_("This item has nothing under %s.") % quoted(columns.id), record.line)
    label, description = (text, "") if short else (title, text)
    key = tidy(key or image or ("" if description else label) or f"item-{number}")
    return {
        "key": _within(key, MAX_NAME, record),
        "label": _within(tidy(label), MAX_NAME, record) or key,
        "description": _within(description, MAX_TEXT, record),
        "image": image or None,
    }


def _gold_place(record: Record) -> int:
    """From 1, or 0 for none. A mark such as “yes” singles out the best."""
    cell = fold(record.cells.get("gold", ""))
    if cell in ("", "-", "no", "false", "n/a", "na"):
        return 0
    if number := re.fullmatch(r"([0-9]{1,5})(?:[.,]0*|st|nd|rd|th)?", cell):
        return int(number[1])
    if cell in ("yes", "true", "x", "best"):
        return 1
    cause = _("Under “gold”, %s is not a place such as 1 or 2. Leave it empty for an ordinary item.")
    raise FileError(cause % quoted(cell), record.line)


def _within(text: str, most: int, record: Record) -> str:
    if len(text) > most:
        cause = _("%(text)s is longer than %(most)s characters.") % {"text": quoted(text), "most": f"{most:,}"}
        raise FileError(cause, record.line)
    return text
