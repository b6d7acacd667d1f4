"""When two entries are one person, who would then have two votes."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from django.db.models import QuerySet

from polls.elections.roll.identities import mailbox_of, unformatted
from polls.elections.roll.reading import STORED_AS_GIVEN, Entry
from polls.models import Poll
from polls.models.roll import Voter
from tallying.engine.names import fold
from workqueue.pieces import read_in_pieces

Mark = tuple[str | bool, ...]


class Twin(NamedTuple):
    entry: Entry  # for a voter on the roll, its `line` is their number
    shared: str  # "email", "member_number" or "name"


class People:
    """An address or a member number is one person's. So is a name, unless one of those tells its bearers apart."""

    def __init__(self, poll: Poll, voters: QuerySet[Voter] | None = None) -> None:
        self.by_mailbox = poll.is_joinable
        self.marks: dict[Mark, Entry] = {}
        for row in () if voters is None else read_in_pieces(voters, "number", "number", *STORED_AS_GIVEN):
            self.add(Entry(*row))

    def add(self, entry: Entry) -> None:
        for mark in self._own_marks(entry):
            self.marks[mark] = entry
        if entry.name:
            self.marks["name", fold(entry.name), bool(entry.email), bool(entry.member_number)] = entry

    def twin_of(self, entry: Entry) -> Twin | None:
        for mark in (*self._own_marks(entry), *_namesake_marks(entry)):
            if mark in self.marks:
                return Twin(self.marks[mark], str(mark[0]))
        return None

    def _own_marks(self, entry: Entry) -> Iterator[Mark]:
        if entry.email:
            yield "email", mailbox_of(entry.email) if self.by_mailbox else entry.email
        if entry.member_number:
            yield "member_number", unformatted(fold(entry.member_number))


def _namesake_marks(entry: Entry) -> Iterator[Mark]:
    name = fold(entry.name)
    for has_email, has_number in product((False, True), repeat=2):
        if not (has_email and entry.email) and not (has_number and entry.member_number):
            yield "name", name, has_email, has_number
