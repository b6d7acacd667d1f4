"""Options named in the cells beside their marks: a row for each mark, for each option, or for each set shown."""

from collections.abc import Sequence
from math import nan

import numpy as np
from numpy.typing import NDArray

from tallying.engine import Election, Profile
from tallying.engine.ballot import Shape
from tallying.engine.names import fold
from tallying.engine.profile import MAX_OPTIONS_ON_ONE_BALLOT
from tallying.formats.errors import FileError
from tallying.formats.layouts.by_option import BEST
from tallying.formats.layouts.cells import EMPTY, MARKERS, NO_RANK, OVERVOTED, PICKS, UNDERVOTE, rank_reader
from tallying.formats.layouts.groups import Answers, Groups, named_cells, spellings_of
from tallying.formats.layouts.one_cell import names_listed
from tallying.formats.layouts.roles import NUMBER_ROLES
from tallying.formats.layouts.table import Column, Table, in_order_of_appearance
from tallying.formats.limits import MAX_CELLS
from tallying.formats.pile import UNRANKED, Options, stated_question
from wording import Message

SHAPES: dict[str, Shape] = {"rank": "ranking", "rating": "ratings", "points": "points"}


def read_rows(table: Table) -> Election:
    """A row for each voter and option, with a rating, points, a rank, or a mark for the best or worst of a set."""
    (option,), mark, voter = table.all_of("option"), table.by_role(*NUMBER_ROLES), table.by_role("voter", "worker")
    role, place = table.roles[mark] if mark else "rank", table.by_role("shown")
    if role != "rating" and not voter:
        raise FileError("voter-column-missing", table.header_line)
    # Workers rank the few items that they are shown, where voters see all.
    judged = role == "rank" and bool(place or (table.by_role("worker") and table.by_role("voter", "group", "prompt")))
    judged = judged or not mark
    groups = Groups(table, table.by_role("worker", "voter") if judged else None)
    options = groups.options()
    named = named_cells(table, [option], options, MARKERS if role == "rank" else ())
    items, marks, ballots = named[:, 0], _marks(table, mark) if mark else _picks(table), _ballots(table, groups, voter)
    markers = np.array([MARKERS.get(fold(value), 0) for value in option.values])[option.codes]
    table.skip("undervotes", (markers == UNDERVOTE) & (items == EMPTY))
    table.skip("overvotes", (markers == OVERVOTED) & (items == EMPTY))
    table.skip("rows-without-mark", np.isnan(marks) & (not judged), case=role)
    kept = (items != EMPTY) & ~_repeats(table, voter, option, role, ballots * len(options.names) + items, marks)
    rows = np.flatnonzero(kept if judged else kept & ~np.isnan(marks))
    places = _marks(table, place) if place else np.zeros(len(table))
    rows = rows[np.lexsort((places[rows], ballots[rows]))]
    firsts = np.unique(ballots, return_index=True)[1]
    if voter:
        differ = (table.counts != table.counts[firsts][ballots]) | (table.weights != table.weights[firsts][ballots])
        if differ.any():
            row = int(differ.argmax())
            raise FileError("voter-rows-differ", int(table.lines[row]), voter=voter.values[voter.codes[row]])
    answers = Answers(firsts, np.bincount(ballots[rows], minlength=len(firsts)), items[rows], marks[rows])
    # Nobody looks through more options than a ballot can hold.
    shown = "in order" if len(options.names) > MAX_OPTIONS_ON_ONE_BALLOT else None
    if judged:
        shown = "in order" if place and not np.isnan(places).all() else "in any order"
        answers.unplaced = np.bincount(ballots, np.isnan(places)) > 0
    if mark:
        table.source.tell("row-for-each-mark", case=role, heading=option.heading.text)
        _tell_best(table, role)
    else:
        _tell_picks(table)
    questions = list(groups.questions(options.names, named, answers, SHAPES[role], shown=shown))
    return Election(questions, aligned=len(questions) == 1 and not judged)


def _ballots(table: Table, groups: Groups, voter: Column | None) -> NDArray[np.int64]:
    """Each row's ballot, numbered in order of appearance."""
    if not voter:
        return np.arange(len(table))
    table.refuse("nothing-under", np.array([not who for who in voter.values])[voter.codes], heading=voter.heading.text)
    ballots = groups.codes
    for column in table.all_of("voter", "worker", "prompt"):
        names, codes = spellings_of(column)
        distinct, ballots = np.unique(ballots * len(names) + codes, return_inverse=True)
    return in_order_of_appearance(ballots, len(distinct)).places.astype(np.int64)


def _repeats(
    table: Table, voter: Column | None, option: Column, role: str, keys: NDArray[np.int64], marks: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Rows that name an option again on one ballot. At a lower rank that is a slip, and otherwise a second vote."""
    named = np.array([fold(value) not in MARKERS for value in option.values], bool)[option.codes]
    rows = np.flatnonzero(named & ~np.isnan(marks))
    rows = rows[np.lexsort((marks[rows], keys[rows]))]
    again = np.zeros(len(table), bool)
    again[rows[1:][keys[rows[1:]] == keys[rows[:-1]]]] = True
    slips = (
        role == "rank" and again.mean() < 0.25 and not (again[rows[1:]] & (marks[rows[1:]] == marks[rows[:-1]])).any()
    )
    if voter and again.any() and not slips:
        row = int(again.argmax())
        who, name = (column.values[column.codes[row]] for column in (voter, option))
        raise FileError("second-mark", int(table.lines[row]), case=role, voter=who, name=name)
    table.skip("repeated-choices", again)
    return again


def _marks(table: Table, column: Column) -> NDArray[np.float64]:
    """NaN where there is none. Of ranks, the best is lowest."""
    number, rank, role = table.number_reader(column), rank_reader([column]), table.roles[column]
    turned = role == "rank" and table.source.setting(BEST) == "high"

    def parse(text: str) -> float:
        if fold(text) in NO_RANK or (role == "rank" and text == "-1"):
            return nan
        value = (rank(text) if role == "rank" else None) or number(text)
        if role == "points" and value < 0:
            raise FileError("negative-points")
        return -value if turned else value

    return np.array(table.parsed(column, parse), float)[column.codes]


def _picks(table: Table) -> NDArray[np.float64]:
    """As ranks: 1 for the best, 3 for the worst, and 2 for the others."""
    ranks = np.full(len(table), 2.0)
    for column in table.all_of("best", "worst"):
        picks = np.array([PICKS.get(fold(value), nan) for value in column.values])[column.codes]
        table.refuse("unknown-pick", np.isnan(picks), heading=column.heading.text)
        ranks += np.abs(picks) if table.roles[column] == "worst" else -picks
    return ranks


def _tell_picks(table: Table) -> None:
    headings = [column.heading.text for column in table.all_of("best") + table.all_of("worst")]
    table.source.tell("best-and-worst", headings=headings)
    table.source.best = Message("winner-column" if table.by_role("best") else "loser-column", heading=headings[0])


def _tell_best(table: Table, role: str) -> None:
    low = role == "rank" and table.source.setting(BEST) == "low"
    table.source.best = Message("rank-one-is-best") if low else Message("highest-is-best")


def read_transposed(table: Table) -> Election:
    """A row for each option, and a column for each voter."""
    (option,), voters, options = table.all_of("option"), table.all_of(*NUMBER_ROLES), Options()
    role, items = table.roles[voters[0]], named_cells(table, [option], options, ())[:, 0]
    table.refuse("option-in-two-rows", items != np.arange(len(table)))
    marks = np.stack([_marks(table, column) for column in voters])
    given = ~np.isnan(marks) & ((marks != 0) | (role != "rank"))
    entries = given.sum(axis=1), np.nonzero(given)[1], marks[given]
    profile = Profile.from_entries(options.names, *entries, unranked=table.source.setting(UNRANKED), shape=SHAPES[role])
    table.source.tell("column-for-each-voter", heading=option.heading.text)
    _tell_best(table, role)
    return Election([stated_question(profile, {})])


def read_sets(table: Table) -> Election:
    """A row for each set shown, with a mark for each of its options, or with the best and the worst."""
    shown, beside = table.all_of("option"), table.all_of(*NUMBER_ROLES)
    groups = Groups(table, table.by_role("worker", "voter"))
    options = groups.options()
    named = named_cells(table, shown, options, MARKERS) if shown else _listed_cells(table, options)
    ordered = np.sort(named, axis=1)
    table.refuse("some-option-twice", ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != EMPTY)).any(axis=1))
    if beside and len(beside) == len(shown):
        marks = np.stack([_marks(table, column) for column in beside], axis=1)
        marks = marks if table.roles[beside[0]] == "rank" else -marks  # scores from different sets only give an order
        table.source.tell("options-beside-marks")
        _tell_best(table, table.roles[beside[0]])
    else:
        marks = _best_and_worst(table, named, options)
    listed = named != EMPTY
    answers = Answers(np.arange(len(table)), listed.sum(axis=1), named[listed], marks[listed])
    return Election(list(groups.questions(options.names, named, answers, "ranking", shown="in order")), aligned=False)


def _listed_cells(table: Table, options: Options) -> NDArray[np.intc]:
    """As `named_cells`, where one cell lists the set."""
    (column,) = table.all_of("shown")
    lists = table.parsed(column, lambda text: [options[name] for name in names_listed(text)])
    width = max(map(len, lists))
    if width * len(table) > MAX_CELLS:
        raise FileError("too-many-choices", limit=MAX_CELLS)
    return np.array([items + [EMPTY] * (width - len(items)) for items in lists], np.intc)[column.codes]


def _best_and_worst(table: Table, named: NDArray[np.intc], options: Options) -> NDArray[np.float64]:
    """The others are tied between the two. A row that picks neither is blank."""
    best, worst = (_picked(table, table.all_of(role), named, options) for role in ("best", "worst"))
    table.refuse("best-is-worst", (best & worst).sum(axis=1) > 0)
    _tell_picks(table)
    return np.where((best | worst).any(axis=1, keepdims=True), 1.0 - best + worst, nan)


def _picked(table: Table, columns: Sequence[Column], named: NDArray[np.intc], options: Options) -> NDArray[np.bool_]:
    """By name, or by the number of the place in which it was shown."""
    if not columns:
        return np.zeros(named.shape, bool)
    (column,) = columns
    found = [options.find(value) for value in column.values]
    items = np.array([EMPTY - 1 if item is None else item for item in found], np.intc)[column.codes]
    picked, empty = named == items[:, None], np.array([fold(value) in MARKERS for value in column.values])[column.codes]
    if not (picked.any(axis=1) | empty).all():
        places = np.array([int(value) if value.isdecimal() and len(value) < 5 else 0 for value in column.values])
        by_place = (places[column.codes, None] == np.arange(1, named.shape[1] + 1)) & (named != EMPTY)
        picked = by_place if by_place.sum() > picked.sum() else picked
    if (unseen := ~picked.any(axis=1) & ~empty).any():
        row = int(unseen.argmax())
        raise FileError("ranked-but-not-shown", int(table.lines[row]), name=column.values[column.codes[row]])
    return picked
