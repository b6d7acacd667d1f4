"""Whose turn it is, and who has a place. The forks themselves run in tests/live."""

from types import SimpleNamespace

import pytest

from workqueue import apart
from workqueue.apart import SHORT_WORK, Pace
from workqueue.attempts import Need
from workqueue.turns import FEW_SECONDS, PLACES, Turns

LONG = 10 * FEW_SECONDS


def work(owner, need=Need.AWAITED, seconds=0.0):
    return SimpleNamespace(owner=owner, need=need, last_seconds=seconds, lease=SimpleNamespace(name=object()))


def with_places(*owners, need=Need.AWAITED):
    assert len(owners) == PLACES
    turns = Turns(forks=True)
    for owner in owners:
        turns.placed.append(SimpleNamespace(attempt=work(owner, need), spent=LONG, is_over=False, was_put_aside=False))
    return turns


def test_owners_take_turns_and_what_is_final_goes_first():
    turns, order = Turns(forks=True), []
    waiting = [work("a", Need.LIVE), *(work("a", Need.FINAL) for _ in range(3)), work("b", Need.LIVE), work("c")]
    while following := turns.next_of(waiting):
        waiting.remove(following)
        turns.last_owner = following.owner
        order.append((following.owner, following.need))
    final = ("a", Need.FINAL)
    assert order[::2] == [final] * 3
    assert {owner for owner, _ in order[1:4:2]} == {"b", "c"}


def test_only_live_work_waits_for_the_pace():
    turns, live, final = Turns(forks=True), work("a", Need.LIVE), work("a", Need.FINAL)
    assert turns.next_of([live]) is live
    turns.short_pace.charge(LONG)
    assert (turns.next_of([live]), turns.next_of([live, final])) == (None, final)


@pytest.mark.parametrize(
    ("holders", "owner", "seconds", "starts"),
    [
        ("aaa", "a", 0, True),  # it may be short
        ("aaa", "a", LONG, False),
        ("aaa", "b", LONG, True),
        ("abc", "d", LONG, False),
        ("abc", "d", 2 * SHORT_WORK, True),
        ("baa", "b", LONG, False),
        ("abc", "a", 2 * SHORT_WORK, False),  # its own is the oldest, and the others hold no more places than it
    ],
)
def test_who_starts_when_all_places_are_taken(holders, owner, seconds, starts):
    assert bool(with_places(*holders).next_of([work(owner, seconds=seconds)])) == starts


def test_a_final_count_has_places_of_its_own():
    assert with_places(*"abc", need=Need.LIVE).next_of([work("d", Need.FINAL, LONG)])


def test_paced_work_gets_its_share_and_saves_up_only_a_little(monkeypatch):
    clock = SimpleNamespace(now=1_000.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(apart, "time", clock)
    pace = Pace(share=0.1)
    for _ in range(100):
        clock.now = max(clock.now, pace.charge(0.1))
    assert clock.now == pytest.approx(1_000 + 100 - apart.SAVED_SECONDS)
