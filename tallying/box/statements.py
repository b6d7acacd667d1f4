"""The SQL of a cast, by hand: the ORM would spend most of a cast's time building it, under the box's lock."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import connection
from django.utils import timezone

from tallying.box.rows import marks_for, rows_changed, run

_LOCK_OVERDUE = "UPDATE tallying_box SET revision = revision WHERE id = %s AND state = 'open'"
_LOCK = f"{_LOCK_OVERDUE} AND (closes_at IS NULL OR closes_at > %s)"
_INSERT = 'INSERT INTO tallying_ballot (box_id, revision, cast_at, "key", answers, voter, weight) VALUES '


class NewBallot(NamedTuple):
    key: str  # 64 hex digits
    answers: bytes  # packed
    voter: str = ""
    weight: float = 1.0
    may_change: bool = True  # the ballot that the key has already


class OpenRows:
    """The ballots under some keys of a box that is not secret. The caller holds its lock."""

    def __init__(self, box_id: int, keys: Collection[str]) -> None:
        self.box_id, self.stored = box_id, _stored_under(box_id, keys)
        self.new: dict[str, NewBallot] = {}

    def get(self, key: str) -> bytes | None:
        return self.new[key].answers if key in self.new else self.stored.get(key)

    def put(self, ballot: NewBallot) -> None:
        self.new[ballot.key] = ballot

    def save(self) -> None:
        """At the revisions after the box's, which the caller then advances."""
        ((revision,),) = run("SELECT revision + 1 FROM tallying_box WHERE id = %s", self.box_id)
        if replaced := self.new.keys() & self.stored.keys():
            retire = f'UPDATE tallying_ballot SET "key" = NULL, retired = %s WHERE {_among(replaced)}'
            rows_changed(retire, revision, self.box_id, *replaced)
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        rows = [
            (self.box_id, own, now, each.key, each.answers, each.voter, each.weight)
            for own, each in enumerate(self.new.values(), revision)
        ]
        marks = ", ".join(f"({marks_for(row)})" for row in rows)
        rows_changed(_INSERT + marks, *(value for row in rows for value in row))


def lock_if_open(box_id: int, *, overdue: bool = False) -> bool:
    """Locks the box if it is open and, unless `overdue`, before its deadline.

    Checking the state first and writing afterwards would let a ballot in after the close; one UPDATE does both.
    """
    return bool(rows_changed(_LOCK_OVERDUE, box_id) if overdue else rows_changed(_LOCK, box_id, timezone.now()))


def advance(box_id: int, *, revisions: int, ballots: int) -> None:
    rows_changed(
        "UPDATE tallying_box SET revision = revision + %s, ballots = ballots + %s WHERE id = %s",
        revisions,
        ballots,
        box_id,
    )


def answers_under(box_id: int, key: str) -> bytes | None:
    return _stored_under(box_id, [key]).get(key)


def _stored_under(box_id: int, keys: Collection[str]) -> dict[str, bytes]:
    rows = run(f'SELECT "key", answers FROM tallying_ballot WHERE {_among(keys)}', box_id, *keys)
    return {key: bytes(answers) for key, answers in rows}


def _among(keys: Collection[str]) -> str:
    return f'box_id = %s AND "key" IN ({marks_for(keys)})'
