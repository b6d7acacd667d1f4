"""Threads that wait are served together, and each gets its own reply."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import OperationalError

from tallying import box
from tallying.box import bundles, casting, groups
from tallying.box.snapshot import read_pile
from tallying.models import Box, Layout, State
from tests.fixtures.backends import wait_for
from tests.fixtures.groups import behind_another, outcomes


def open_box(**fields):
    made = Box.objects.create(state=State.OPEN, **fields)
    Layout.objects.create(box=made, questions=[{"options": list("abc"), "settings": {}}])
    return made


def refuse():
    raise PermissionError


def test_each_gets_its_own_reply_or_error(monkeypatch):
    halves = groups.Groups(lambda _key, numbers: [ValueError() if each % 2 else each // 2 for each in numbers])
    futures, sizes = behind_another(halves, "key", [partial(halves.join, "key", n) for n in (8, 3, 4)], monkeypatch)
    assert (outcomes(futures), sizes) == ([4, ValueError, 2], [3])
    assert halves.join("key", 10) == 5


def test_one_key_does_not_wait_for_another():
    may_go = threading.Event()
    waits = groups.Groups(lambda key, _requests: [may_go.wait(30) if key == "slow" else may_go.set()])
    with ThreadPoolExecutor(1) as threads:
        slow = threads.submit(waits.join, "slow", None)
        wait_for(lambda: "slow" in waits._latest)
        waits.join("quick", None)
    assert slow.result()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("secret", [False, True])
def test_casts_in_one_group_end_as_they_would_one_by_one(secret, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_BALLOTS", 2)
    shared = open_box(secret=secret)
    box.cast(shared, "0" * 64, b"before")

    calls = [
        partial(box.cast, shared, "9" * 64, b"first"),
        partial(box.cast, shared, "9" * 64, b"first", admit=lambda: False),
        partial(box.cast, shared, "9" * 64, b"forbidden", may_change=False),
        partial(box.cast, shared, "9" * 64, b"second"),
        partial(box.cast, shared, "3" * 64, b"refused", admit=lambda: False),
        partial(box.cast, shared, "0" * 64, b"after!"),
        *(partial(box.cast, shared, digit * 64, b"others") for digit in "5af"),
    ]
    futures, sizes = behind_another(casting._WAITING, (shared.pk, False), calls, monkeypatch)
    new, same, changed, refused = *box.Stored, box.NotAdmittedError
    assert outcomes(futures) == [new, same, box.UnchangeableError, changed, refused, changed, new, new, new]
    assert sizes == [9]
    box.close_box(shared)
    pile = read_pile(shared)
    stored = [bytes(pile.answers[start : start + 6]) for start in range(0, len(pile.answers), 6)]
    assert (sorted(stored), shared.ballots) == ([b"after!", b"others", b"others", b"others", b"second"], 5)


@pytest.mark.django_db(transaction=True)
def test_when_the_database_fails_nobody_in_the_group_is_told_that_their_ballot_is_stored(monkeypatch):
    shared = open_box()

    def fail():
        raise OperationalError

    calls = [partial(box.cast, shared, "1" * 64, b"x"), partial(box.cast, shared, "2" * 64, b"y", admit=fail)]
    futures, _ = behind_another(casting._WAITING, (shared.pk, False), calls, monkeypatch)
    assert outcomes(futures) == [OperationalError] * 2
    assert not box.holds(shared, "1" * 64)


@pytest.mark.django_db(transaction=True)
def test_a_write_that_raises_is_undone_and_its_neighbours_stand(monkeypatch):
    shared = open_box()

    def write(digit):
        stored = box.cast(shared, digit * 64, b"x")
        return refuse() if digit == "2" else stored

    calls = [partial(groups.write_together, shared.pk, partial(write, digit)) for digit in "123"]
    futures, sizes = behind_another(groups._WRITES, shared.pk, calls, monkeypatch)
    assert (outcomes(futures), sizes) == ([box.Stored.NEW, PermissionError, box.Stored.NEW], [3])
    assert [box.holds(shared, digit * 64) for digit in "123"] == [True, False, True]
