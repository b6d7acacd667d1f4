"""Casting: any number of ballots into one box, in one short transaction."""

from collections.abc import Callable, Collection, Sequence
from enum import Enum
from typing import NamedTuple

from django.db import transaction

from tallying.box.bundles import OpenBundles
from tallying.box.changes import BoxClosedError
from tallying.box.groups import Groups, short_transaction
from tallying.box.journal import forget_on_commit
from tallying.box.statements import NewBallot, OpenRows, advance, answers_under, lock_if_open
from tallying.models import Box
from workqueue.sweeps import wake_workers


class UnchangeableError(Exception):
    """The key already has another ballot, and changes are not allowed."""


class NotAdmittedError(Exception):
    """The key is new, and `admit` refused it."""


class Stored(Enum):
    NEW = "new"
    SAME = "same"
    CHANGED = "changed"


class _Waiting(NamedTuple):
    box: Box
    ballot: NewBallot
    admit: Callable[[], bool] | None


def cast(
    box: Box,
    key: str,
    answers: bytes,
    *,
    admit: Callable[[], bool] | None = None,
    may_change: bool = True,
    voter: str = "",
    overdue: bool = False,
) -> Stored:
    """As `cast_all`, together with the others that wait for this box. So `admit` may run on another thread."""
    return _WAITING.join((box.pk, overdue), _Waiting(box, NewBallot(key, answers, voter, may_change=may_change), admit))


def cast_all(
    box: Box,
    casts: Sequence[NewBallot],
    *,
    admit: Callable[[list[str]], Collection[str]] | None = None,
    overdue: bool = False,
) -> list[Stored | Exception]:
    """Stores the ballots in this order, and says of each how, or why not. One that is refused leaves the others be.

    `admit` gets the keys that are new, inside the transaction. It records who took part, and returns those refused.
    A secret box keeps neither `voter` nor `weight`, and raises WrongKeyError if another secret key sealed it.
    With `overdue`, a box that is past its deadline takes them too, until it is closed.
    """
    with short_transaction():
        if not lock_if_open(box.pk, overdue=overdue):
            raise BoxClosedError
        keys = list(dict.fromkeys(each.key for each in casts))
        ballots = OpenBundles(box.pk) if box.secret else OpenRows(box.pk, keys)
        refused = admit([key for key in keys if ballots.get(key) is None]) if admit else ()
        outcomes = [NotAdmittedError() if each.key in refused else _put(ballots, each) for each in casts]
        new, changed = outcomes.count(Stored.NEW), outcomes.count(Stored.CHANGED)
        if not (new or changed):
            transaction.set_rollback(True)
            return outcomes
        ballots.save()
        advance(box.pk, revisions=new + changed, ballots=new)
        if box.secret:
            forget_on_commit()
        else:
            transaction.on_commit(wake_workers)
    return outcomes


def holds(box: Box, key: str) -> bool:
    return OpenBundles(box.pk).holds(key) if box.secret else answers_under(box.pk, key) is not None


def _put(ballots: OpenBundles | OpenRows, ballot: NewBallot) -> Stored | Exception:
    before = ballots.get(ballot.key)
    if before == ballot.answers:
        return Stored.SAME
    if before is not None and not ballot.may_change:
        return UnchangeableError()
    ballots.put(ballot)
    return Stored.NEW if before is None else Stored.CHANGED


def _cast_waiting(common: tuple[int, bool], waiting: list[_Waiting]) -> list[Stored | Exception]:
    _box_id, overdue = common
    first_admits = {each.ballot.key: each.admit for each in reversed(waiting)}

    def admit(keys: list[str]) -> list[str]:
        return [key for key in keys if (admits := first_admits[key]) and not admits()]

    return cast_all(waiting[0].box, [each.ballot for each in waiting], admit=admit, overdue=overdue)


_WAITING = Groups(_cast_waiting)
