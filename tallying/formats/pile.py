"""One question's options and ballots, gathered as a file is read."""

import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from tallying.engine import Ballot, Profile, Question
from tallying.engine.ballot import Shape
from tallying.engine.names import fold, tidy
from tallying.engine.profile import MAX_OPTIONS, MAX_OPTIONS_ON_ONE_BALLOT
from tallying.engine.settings import Setting, whole_number
from tallying.formats.errors import FileError
from tallying.formats.limits import MAX_CELLS, MAX_NAME_LENGTH
from tallying.formats.source import Source
from wording.language import gettext_noop as _

UNRANKED = Setting(
    "unranked",
    _("What leaving an option out means: it is below all ranked ones (last), or it is not compared (unknown)."),
    "last",
    ("last", "unknown"),
)
SEATS = Setting("seats", _("How many are elected."), parse=whole_number(1, MAX_OPTIONS))
CROWD_AIMS = ("aim", "top_k", "target")  # settings that say when a crowd job is settled
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
SHEET_ERROR = re.compile(r"#(REF|VALUE|DIV/0|NAME|NUM|NULL)[!?]")
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u200e\u200f"))


def clean(name: str) -> str:
    """A name without the stray spaces and invisible marks that copying and pasting leave."""
    return tidy(name if name.isascii() else name.translate(INVISIBLE))


def _as_typed(name: str) -> str:
    return re.sub(r"^(\d+)\.0$|\.$", r"\1", fold(clean(name.translate(NARROW))))


class Options(dict[str, int]):
    """The index of each spelling. Names that differ only in case or spacing are one option, spelled as first seen."""

    def __init__(self, limit: int = MAX_OPTIONS_ON_ONE_BALLOT) -> None:
        self.names: list[str] = []
        self.folded: dict[str, int] = {}
        self.typed: dict[str, int] = {}
        self.limit = limit

    def __missing__(self, spelling: str) -> int:
        if (index := self.find(spelling)) is None:
            if SHEET_ERROR.fullmatch(spelling):
                raise FileError("spreadsheet-error", text=spelling)
            index = self.typed[_as_typed(spelling)] = self._append(clean(spelling))
        self[spelling] = index
        return index

    def find(self, name: str) -> int | None:
        """A typed name also matches despite a closing full stop, full-width letters, or 7.0 for 7."""
        return self.folded.get(fold(clean(name)), self.typed.get(_as_typed(name)))

    def exact(self, name: str) -> int:
        """The index of a name in quotes, whose every sign is meant."""
        return self.folded[fold(clean(name))] if self.knows(name) else self._append(clean(name))

    def knows(self, name: str) -> bool:
        return fold(clean(name)) in self.folded

    def declare(self, name: str, source: Source) -> int:
        """A new option even if a namesake exists, for formats whose ballots go by number."""
        name = clean(name) or str(len(self.names) + 1)
        if fold(name) in self.folded:
            source.tell("namesakes", name=name)
        while fold(name) in self.folded:
            name = f"{name} ({len(self.names) + 1})"
        return self._append(name)

    def _append(self, name: str) -> int:
        if not name:
            raise FileError("nameless-option")
        if len(name) > MAX_NAME_LENGTH:
            raise FileError("name-too-long", name=name, limit=MAX_NAME_LENGTH)
        if len(self.names) == self.limit:
            raise FileError("too-many-options", limit=self.limit)
        self.folded[fold(name)] = len(self.names)
        self.names.append(name)
        return len(self.names) - 1


class Pile:
    """`stated` is what the file says of this question: its title, seats, and the meaning of unranked."""

    def __init__(self, source: Source, limit: int = MAX_OPTIONS_ON_ONE_BALLOT) -> None:
        self.source, self.options = source, Options(limit)
        self.shape: Shape = "ranking"
        self.stated: dict[str, str] = {}
        self.lengths, self.items, self.marks = array("i"), array("h"), array("d")
        self.counts, self.weights, self.subset = array("q"), array("d"), array("b")
        self.voters: list[str] = []

    def add(
        self,
        items: Sequence[int],
        marks: Iterable[float],
        count: int = 1,
        weight: float = 1.0,
        voter: str = "",
        *,
        subset: bool = False,
    ) -> None:
        """A ballot as `Ballot.entries()` gives it. With a count of 0 it only serves to name options."""
        if len(set(items)) < len(items):
            twice = next(item for place, item in enumerate(items) if item in items[:place])
            names = self.options.names
            raise FileError("option-twice", name=names[twice] if names else str(twice + 1))
        if not count:
            self.source.skip("zero-count-rows")
            return
        self.items.fromlist(list(items))
        self.marks.extend(_as_array(marks) if isinstance(marks, range) else marks)
        self.lengths.append(len(items))
        self.counts.append(count)
        self.weights.append(weight)
        self.subset.append(subset)
        self.voters.append(voter)
        if len(self.items) > MAX_CELLS:
            raise FileError("too-many-choices", limit=MAX_CELLS)

    def question(self, settings: Mapping[str, Any] = {}, labels: Mapping[str, str] = {}) -> Question:
        return stated_question(self.profile(), self.stated, settings, labels)

    def profile(self) -> Profile:
        return Profile.from_entries(
            self.options.names,
            self.lengths,
            self.items,
            self.marks,
            subset=self.subset,
            counts=self.counts,
            weights=self.weights,
            voters=self.voters if any(self.voters) else None,
            unranked=self.source.setting(UNRANKED, self.stated.get("unranked")),
            shape=self.shape,
        )


@lru_cache(maxsize=128)
def _as_array(places: range) -> "array[float]":
    """An array takes in another in one step, and anything else number by number."""
    return array("d", places)


def stated_question(
    profile: Profile, stated: Mapping[str, str], settings: Mapping[str, Any] = {}, labels: Mapping[str, str] = {}
) -> Question:
    seats = {"seats": SEATS.read(stated["seats"])} if stated.get("seats") else {}
    aims = {name: stated[name] for name in CROWD_AIMS if stated.get(name)}
    return Question(clean(stated.get("title", "")), profile, settings=seats | aims | dict(settings), labels=labels)


def named_tiers(ballot: Ballot, names: Sequence[str]) -> list[list[str]]:
    return [[names[item] for item in tier] for tier in ballot.tiers]


def in_name_order(profile: Profile) -> Profile:
    """For a table that has no order of options, so that the order of its rows does not matter."""
    names = sorted(profile.options, key=natural_order)
    if has_ties(profile) or profile.subset.any():
        return profile.select(names)
    # With no ties nothing needs sorting again, which for a million ballots saves much memory.
    index = {name: position for position, name in enumerate(names)}
    renumbered = np.array([index[name] for name in profile.options], np.int16)
    return replace(profile, options=tuple(names), items=renumbered[profile.items])


def has_ties(profile: Profile) -> bool:
    ranked = profile.ranked_lengths
    last_tiers = profile.tiers[(profile.starts[:-1] + ranked - 1)[ranked > 0]]
    return bool((last_tiers + 1 < ranked[ranked > 0]).any())


def natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", fold(name))]
