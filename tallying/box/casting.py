"""Casting. Ballots that wait for one box are stored in one transaction, which is on disk before any is answered."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from django.db import transaction

from tallying.box.bundles import OpenBundles
from tallying.box.changes import BoxClosedError
from tallying.box.groups import Groups, in_own_language, short_transaction
from tallying.box.journal import forget_on_commit
from tallying.box.statements import NewBallot, OpenRows, advance, answers_under, lock_if_open
from tallying.models import Box
from workqueue.sweeps import wake_workers


class UnchangeableError(Exception):
    """The key already has another ballot, and changes are not allowed."""


class Stored(Enum):
    NEW = "new"
    SAME = "same"
    CHANGED = "changed"


class _Slot(NamedTuple):
    """What the casts of one group have in common."""

    box_id: int
    secret: bool
    overdue: bool


class _Cast(NamedTuple):
    ballot: NewBallot
    admit: Callable[[], Exception | None] | None
    may_change: bool


def cast(
    box: Box,
    key: str,
    answers: bytes,
    *,
    admit: Callable[[], None] | None = None,
    may_change: bool = True,
    voter: str = "",
    weight: float = 1.0,
    overdue: bool = False,
) -> Stored:
    """Stores packed answers under a key of 64 hex digits.

    `admit` runs in the transaction when the key is new, perhaps on another thread. It records who took part, or else
    writes nothing and raises, and then the ballot is not stored.
    A secret box keeps neither `voter` nor `weight`, and raises WrongKeyError if another secret key sealed it.
    With `overdue`, a box that is past its deadline takes it too, until it is closed.
    """
    own = _Cast(NewBallot(key, answers, voter, weight), admit and in_own_language(admit), may_change)
    return _CASTS.join(_Slot(box.pk, box.secret, overdue), own)


def holds(box: Box, key: str) -> bool:
    return OpenBundles(box.pk).holds(key) if box.secret else answers_under(box.pk, key) is not None


def _cast_all(slot: _Slot, casts: list[_Cast]) -> list[Stored | Exception]:
    with short_transaction():
        if not lock_if_open(slot.box_id, overdue=slot.overdue):
            raise BoxClosedError
        keys = [each.ballot.key for each in casts]
        ballots = OpenBundles(slot.box_id) if slot.secret else OpenRows(slot.box_id, keys)
        outcomes = [_put(ballots, each) for each in casts]
        new, changed = outcomes.count(Stored.NEW), outcomes.count(Stored.CHANGED)
        if not (new or changed):
            transaction.set_rollback(True)
            return outcomes
        ballots.save()
        advance(slot.box_id, revisions=new + changed, ballots=new)
        if slot.secret:
            forget_on_commit()
        else:
            transaction.on_commit(wake_workers)
    return outcomes


def _put(ballots: OpenBundles | OpenRows, cast: _Cast) -> Stored | Exception:
    before = ballots.get(cast.ballot.key)
    if before == cast.ballot.answers:
        return Stored.SAME
    if before is not None and not cast.may_change:
        return UnchangeableError()
    if before is None and cast.admit and (refusal := cast.admit()):
        return refusal
    ballots.put(cast.ballot)
    return Stored.NEW if before is None else Stored.CHANGED


_CASTS = Groups(_cast_all)
