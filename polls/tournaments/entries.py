"""A match as it is typed or read, and how it is recognised among those that are stored."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from polls.models.tournament import Match, Verdict
from polls.tournaments.league import League
from wording import Message

OPPOSITE: dict[str, str] = {Verdict.FIRST: Verdict.SECOND, Verdict.SECOND: Verdict.FIRST}


class Entry(NamedTuple):
    first: str
    second: str
    result: str = Verdict.UNPLAYED

    @classmethod
    def of(cls, match: Match) -> "Entry":
        return cls(match.first, match.second, match.result)

    @property
    def is_played(self) -> bool:
        return self.result != Verdict.UNPLAYED

    @property
    def swapped(self) -> "Entry":
        """The same match, with the other team named first."""
        return Entry(self.second, self.first, OPPOSITE.get(self.result, self.result))

    @property
    def fixture(self) -> "Entry":
        return Entry(self.first, self.second)


def entries_of(matches: QuerySet[Match]) -> dict[int, Entry]:
    return {pk: Entry(*fields) for pk, *fields in matches.values_list("pk", "first", "second", "result")}


def pair_off(entries: Sequence[Entry], stored: Mapping[int, Entry]) -> list[int | None]:
    """By entry, the id of a stored match like it, each given out once.

    It is the earliest with the same sides; or, once all those are paired off, with the sides swapped.
    """
    if not stored:
        return [None] * len(entries)
    waiting: dict[Entry, deque[int]] = defaultdict(deque)
    for pk, entry in stored.items():
        waiting[entry].append(pk)

    def take(entry: Entry) -> int | None:
        return waiting[entry].popleft() if waiting.get(entry) else None

    same = list(map(take, entries))
    return [pk or take(entry.swapped) for entry, pk in zip(entries, same, strict=True)]


def describe_match(league: League, match: Match | Entry) -> Message:
    return Message("match", case=match.result, first=league.label(match.first), second=league.label(match.second))
