"""Rows that each answer one of many small questions, as crowd workers' do."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallying.engine import Profile, Question
from tallying.engine.ballot import Shape
from tallying.engine.defaults import LEADERBOARD
from tallying.engine.names import fold
from tallying.engine.profile import MAX_OPTIONS, NO_PLACE
from tallying.formats.errors import FileError
from tallying.formats.layouts.cells import EMPTY
from tallying.formats.layouts.table import Column, Table, first_rows_of
from tallying.formats.limits import MAX_NAME_LENGTH, MAX_QUESTIONS
from tallying.formats.pile import UNRANKED, Options, clean, natural_order, stated_question


@dataclass
class Answers:
    """Ballots end to end, as `Profile.from_entries` takes them, with items numbered across all groups."""

    rows: NDArray[np.intp]  # the table's row for each ballot
    lengths: NDArray[np.integer]
    items: NDArray[np.integer]
    marks: NDArray[Any] | None  # None if each ballot ranks its items strictly, as listed
    positions: NDArray[np.integer] | None = None  # for entries that are already in order of merit
    characters: NDArray[np.float64] | None = None  # by entry: the length of the option's answer
    unplaced: NDArray[np.bool_] | None = None  # by ballot: whether the order shown is unknown


def spellings_of(column: Column) -> tuple[list[str], NDArray[np.intp]]:
    """Its different names, each as first spelled, and the index of each row's."""
    firsts: dict[str, int] = {}
    same = np.array([firsts.setdefault(fold(value), at) for at, value in enumerate(column.values)], np.intp)
    used, codes = np.unique(same, return_inverse=True)
    return [clean(column.values[at]) for at in used.tolist()], codes[column.codes]


def named_cells(
    table: Table, columns: Sequence[Column], options: Options, skipped: Container[str] = ("",)
) -> NDArray[np.intc]:
    """Rows × columns of indices into `options`, to which names are added in reading order. EMPTY for `skipped`."""
    index = {}
    for value, row in first_rows_of(columns).items():
        table.source.line = int(table.lines[row])
        index[value] = EMPTY if fold(value) in skipped else options[value]
    table.source.line = None
    return np.stack([np.array([index[value] for value in c.values], np.intc)[c.codes] for c in columns], axis=1)


class Groups:
    """A question for each value of the group column, or a single one."""

    def __init__(self, table: Table, worker: Column | None) -> None:
        self.table, self.worker, self.column = table, worker, table.by_role("group")
        self.titles, self.codes = [""], np.zeros(len(table), np.intp)
        self.voters: NDArray[np.object_] | None = None
        if worker:
            table.source.tell("worker-column", heading=worker.heading.text)
            names, codes = (worker.values, worker.codes) if table.exported else self._filled(worker)
            self.voters = np.array(names, object)[codes] if any(names) else None
        if self.column and (table.exported or any(self.column.values)):
            table.source.tell("group-column", heading=self.column.heading.text)
            self.titles, self.codes = self._filled(self.column)
        if len(self.titles) > MAX_QUESTIONS:
            raise FileError("too-many-groups", limit=MAX_QUESTIONS)
        # In a file of battles, the options are systems that answered prompts.
        systems = any(column.heading.has("model system") for column in table.all_of("left", "option"))
        self.battles = not self.column and (systems or bool(table.by_role("prompt")))
        self.prompts, self.categories = self._by_row("prompt"), self._by_row("category")
        if self.prompts is not None:
            table.source.tell("battle-prompt-column", heading=table.all_of("prompt")[0].heading.text)
        if self.categories is not None:
            table.source.tell("item-category-column", heading=table.all_of("category")[0].heading.text)

    def _by_row(self, role: str) -> NDArray[np.object_] | None:
        column = self.table.by_role(role)
        if not (self.battles and column and any(column.values)):
            return None
        names, codes = spellings_of(column)
        return np.array([name[:MAX_NAME_LENGTH] if role == "category" else name for name in names], object)[codes]

    def stated(self, title: str, row: int = 0) -> dict[str, str]:
        return ({"aim": LEADERBOARD} if self.battles else {}) | self.table.stated(title, row)

    def with_prompts(self, profile: Profile, rows: NDArray[np.intp]) -> Profile:
        """`rows` has the table's row for each ballot."""
        prompts, categories = (None if each is None else each[rows] for each in (self.prompts, self.categories))
        return replace(profile, prompts=prompts, categories=categories)

    def _filled(self, column: Column) -> tuple[list[str], NDArray[np.intp]]:
        """An empty cell is a slip, except in a column that is all empty, or beside the judgment's own id."""
        numbered = column is self.worker and any(
            each.hint == "voter" for each in self.table.columns if each is not column
        )
        if "" in column.values and any(column.values) and not (self.table.exported or numbered):
            line = self.table.lines[column.first_rows[column.values.index("")]]
            raise FileError("nothing-under", int(line), heading=column.heading.text)
        return spellings_of(column)

    def options(self) -> Options:
        """For the names of all groups together."""
        return Options(MAX_OPTIONS * len(self.titles))

    def split(self, rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        """For each group, the places in `rows` of those that are its own."""
        if len(self.titles) == 1:
            return [np.arange(len(rows))]
        codes = self.codes[rows]
        sizes = np.bincount(codes, minlength=len(self.titles))
        return np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])

    def questions(
        self, names: Sequence[str], named: NDArray[np.intc], answers: Answers, shape: Shape, *, shown: str | None
    ) -> Iterator[Question]:
        """`named` has the options of every row. `shown` is "in order", "in any order", or None if all saw all."""
        table, starts = self.table, np.concatenate(([0], np.cumsum(answers.lengths)))
        table.skip("zero-count-rows", table.counts == 0)
        own_rows, own_ballots = self.split(np.arange(len(table))), self.split(answers.rows)
        index = np.zeros(len(names), np.intc)
        for title, rows, ballots in zip(self.titles, own_rows, own_ballots, strict=True):
            listed = list(range(len(names))) if len(self.titles) == 1 else _listed(named[rows])
            if shown == "in any order":  # so that the order of the options says nothing of the answers
                listed.sort(key=lambda item: natural_order(names[item]))
            index[listed] = np.arange(len(listed))
            ballots = ballots[table.counts[answers.rows[ballots]] > 0]
            part = answers if len(ballots) == len(answers.rows) else _part(answers, starts, ballots)
            profile = self._profile(
                [names[item] for item in listed], replace(part, items=index.take(part.items)), shape, shown
            )
            yield stated_question(self.with_prompts(profile, part.rows), self.stated(title))

    def _profile(self, names: Sequence[str], answers: Answers, shape: Shape, shown: str | None) -> Profile:
        table, rows = self.table, answers.rows
        profile = Profile.from_entries(
            names,
            answers.lengths,
            answers.items,
            answers.marks,
            subset=shown is not None,
            counts=table.counts[rows],
            weights=table.weights[rows],
            voters=None if self.voters is None else self.voters[rows],
            unranked=table.source.setting(UNRANKED),
            shape=shape,
            characters=answers.characters,
        )
        if shown == "in any order":
            return replace(profile, positions=np.full(len(profile.items), NO_PLACE, np.int16))
        if answers.unplaced is not None:
            return profile.without_places(answers.unplaced)
        if answers.positions is None or profile.positions is None:
            return profile
        if answers.marks is None:
            return replace(profile, positions=answers.positions.astype(np.int16))
        listed_at = profile.positions + np.repeat(profile.starts[:-1], profile.lengths)
        return replace(profile, positions=answers.positions[listed_at].astype(np.int16))


def _listed(named: NDArray[np.intc]) -> list[int]:
    return [item for item in dict.fromkeys(named.ravel().tolist()) if item >= 0]


def _part(answers: Answers, starts: NDArray[np.int64], ballots: NDArray[np.intp]) -> Answers:
    lengths = answers.lengths[ballots]
    entries = np.arange(lengths.sum()) + np.repeat(starts[ballots] - np.cumsum(lengths) + lengths, lengths)
    positions = None if answers.positions is None else answers.positions[entries]
    characters = None if answers.characters is None else answers.characters[entries]
    unplaced = None if answers.unplaced is None else answers.unplaced[ballots]
    marks = None if answers.marks is None else answers.marks[entries]
    return Answers(answers.rows[ballots], lengths, answers.items[entries], marks, positions, characters, unplaced)
