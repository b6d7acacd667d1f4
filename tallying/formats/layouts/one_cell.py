"""A whole ballot in one cell: an answer on a form, or a crowd worker's ranking of the items shown."""

import ast
import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, pairwise
from math import nan

import numpy as np

from tallying.engine import Election, Profile, Question
from tallying.engine.ballot import Shape
from tallying.engine.profile import MAX_OPTIONS
from tallying.formats.errors import FileError
from tallying.formats.layouts.by_option import CELLS
from tallying.formats.layouts.direction import runs_backwards
from tallying.formats.layouts.groups import Groups
from tallying.formats.layouts.leaderboard_columns import with_leaderboard
from tallying.formats.layouts.loading import as_text
from tallying.formats.layouts.table import Column, Table
from tallying.formats.notation import HIDDEN, Notation, hide_quoted, split_ballot, split_count
from tallying.formats.pile import Pile, in_name_order, stated_question
from wording import Message

ANY_ORDER = "any order: "  # opens a `shown` cell whose order says nothing
SHAPES_STATED: tuple[Shape, ...] = ("pairs", "points", "ratings")
LONGEST_LIST = 100_000
ENTRY_BREAK = re.compile(r"[,;]?\n|[,;]\s*(?=\d+[.:)]\s)")
RUN_ON_BREAK = re.compile(r" (?=\d{1,4}[.:)]\s)")  # as in “1. Tea 2. Coffee”
NUMBERED_ENTRY = re.compile(r"(\d{1,4})[.:)]\s+(?![\d.,]+$)(.+)")


def as_notation(text: str) -> str:
    """A list as a program prints it, or one whose entries are numbered or on lines of their own, as `A > B`."""
    if text[:1] == "[" and text[-1] == "]" and len(text) < LONGEST_LIST:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return as_text(ast.literal_eval(text))
    if ">" in text or not ("\n" in text or "|" in text or text[:1].isdecimal()):
        return text
    parts = [part.strip() for part in ENTRY_BREAK.split(text) if part.strip()]
    run_on = RUN_ON_BREAK.split(text)
    if len(parts) == 1 and all(re.match(rf"{place}[.:)]\s", part) for place, part in enumerate(run_on, 1)):
        parts = run_on
    numbered = [match for part in parts if (match := NUMBERED_ENTRY.fullmatch(part))]
    if len(numbered) == len(parts) and min(places := [int(match[1]) for match in numbered]) == 1:
        return as_text([[each[2] for each in numbered if int(each[1]) == place] for place in sorted(set(places))])
    if "\n" in text:
        return as_text(parts)
    return as_text(list(filter(None, text.split("|")))) if "|" in text and not re.search('[",;]', text) else text


def names_listed(text: str) -> list[str]:
    """The names in a cell that lists them in no order of merit."""
    text, hidden = hide_quoted(as_notation(text))
    names = [name.strip() for name in split_ballot(text).names]
    return [hidden[int(match[1])] if (match := HIDDEN.fullmatch(name)) else name for name in names]


def read_cells(column: Column, table: Table) -> Question:
    profile = in_name_order(_distinct_ballots(column, table))
    table.source.tell("ballot-in-each-cell", heading=column.heading.text)
    title = "" if column.heading.role else column.heading.text
    return table.question(title, profile if len(profile) == len(table) else profile.take(column.codes))


def _distinct_ballots(column: Column, table: Table) -> Profile:
    pile = Pile(table.source)
    pile.shape = "ratings" if table.source.setting(CELLS) == "ratings" else "ranking"
    notation, alone = Notation(pile), len(table.columns) == 1

    def add(text: str) -> int:
        count, text = split_count(text) if alone and "\n" not in text else (1, text)
        pile.add(*notation.read(text if table.exported else as_notation(text)))
        return count

    counts = table.parsed(column, add)
    if alone:  # ballots typed down one column, as in a text file
        table.counts = np.array(counts, np.int64)[column.codes]
    notation.check_names()
    if pile.shape == "points" and not table.exported:
        _settle_numbers(pile, column, doubtful=not alone or column.heading.has("rank order"))
    _put_best_first(pile, column, table)
    return pile.profile()


def _put_best_first(pile: Pile, column: Column, table: Table) -> None:
    if pile.shape == "ranking" and runs_backwards(column.heading.text, table):
        pile.marks = array("d", (-mark for mark in pile.marks))
        table.source.best = Message("last-is-best")


def _settle_numbers(pile: Pile, column: Column, *, doubtful: bool) -> None:
    """In `Tea: 2, Coffee: 1`, the numbers may be ranks as well as points."""
    if (cells := pile.source.setting(CELLS)) == "ranks":
        pile.shape, pile.source.best = "ranking", Message("rank-one-is-best")
    elif doubtful and not cells and max(pile.lengths) > 1:
        ballots = pairwise(accumulate(pile.lengths, initial=0))
        if all(sorted(pile.marks[start:stop]) == list(range(1, stop - start + 1)) for start, stop in ballots):
            raise FileError("numbers-after-names", heading=column.heading.text)


def read_crowd(table: Table) -> Election:
    """Without a `shown` column, a worker saw just what they ranked. In our exports, an empty one means everything."""
    (column,), shown = table.all_of("ranking"), table.by_role("shown")
    groups = Groups(table, table.by_role("worker", "voter"))
    piles = [Pile(table.source, MAX_OPTIONS) for _title in groups.titles]
    notations = list(map(Notation, piles))
    unplaced: list[list[int]] = [[] for _title in groups.titles]
    gold = []
    for pile, title, row in zip(piles, groups.titles, np.unique(groups.codes, return_index=True)[1], strict=False):
        pile.stated, table.source.line = groups.stated(title, row), int(table.lines[row])
        pile.shape = next((shape for shape in SHAPES_STATED if shape == pile.stated.get("cells")), "ranking")
        gold.append(_gold_of(pile))
    voters = [""] * len(table) if groups.voters is None else groups.voters.tolist()
    casts = zip(table.counts.tolist(), table.weights.tolist(), voters, strict=True)
    for (ranking, seen), group, cast in zip(table.rows(column, shown), groups.codes.tolist(), casts, strict=True):
        pile, notation = piles[group], notations[group]
        items, marks = notation.read(ranking if table.exported else as_notation(ranking))
        if seen:
            items, marks = _as_shown(notation.read_list(as_notation(seen.removeprefix(ANY_ORDER))), items, marks, pile)
        if pile.shape == "pairs" and cast[0] and len(items) not in (0, 2):
            raise FileError("match-of-two")
        if cast[0] and (seen.startswith(ANY_ORDER) or not (seen or table.exported)):
            unplaced[group].append(len(pile.counts))
        pile.add(items, marks, *cast, subset=bool(seen) or not (shown and table.exported))
    for notation in notations:
        notation.check_names()
        _put_best_first(notation.pile, column, table)
    table.source.tell("ballot-over-items-shown", heading=column.heading.text)
    questions = [
        replace(stated_question(_with_unplaced(pile, rows) if shown else _order_unknown(pile), pile.stated), gold=right)
        for pile, rows, right in zip(piles, unplaced, gold, strict=False)
    ]
    if groups.battles:
        profile = groups.with_prompts(questions[0].profile, np.flatnonzero(table.counts))
        questions = [replace(questions[0], profile=profile)]
    return Election(with_leaderboard(questions, groups), aligned=False)


def _gold_of(pile: Pile) -> list[list[str]]:
    """The right ranking of a gold task, as our exports state it on each of its rows."""
    if not (text := pile.stated.get("gold")):
        return []
    items, marks = Notation(pile).read(text)
    if pile.shape != "ranking" or len(set(items)) < len(items):
        raise FileError("bad-gold-column")
    tiers: dict[float, list[str]] = defaultdict(list)
    for item, mark in zip(items, marks, strict=True):
        tiers[mark].append(pile.options.names[item])
    return list(tiers.values())


def _with_unplaced(pile: Pile, rows: Sequence[int]) -> Profile:
    return pile.profile().without_places(np.isin(np.arange(len(pile.counts)), rows))


def _as_shown(
    shown: list[int], items: Sequence[int], marks: Sequence[float], pile: Pile
) -> tuple[list[int], list[float]]:
    given = dict(zip(items, marks, strict=True))
    if len(given) < len(items):
        raise FileError("some-option-twice")
    if unseen := given.keys() - shown:
        raise FileError("ranked-but-not-shown", name=pile.options.names[min(unseen)])
    return shown, [given.get(item, nan) for item in shown]


def _order_unknown(pile: Pile) -> Profile:
    """No item has a place on the screen, so each ballot lists them by name, which says nothing of the answer."""
    profile = in_name_order(pile.profile())
    return profile.without_places(profile.subset)
