"""The secret ballot box."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tallying import box
from tallying.box import bundles, envelopes
from tallying.box.heaps import StillSealedError, empty_into_heaps, read_answers
from tallying.models import Box, BoxKey, Bundle, Heap, Layout, Result, State
from tallying.recount.stale import due_results
from workqueue.lanes import Lane

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def small_bundles(monkeypatch):
    monkeypatch.setattr(bundles, "MAX_BALLOTS", 4)


def filled(casts):
    secret = Box.objects.create(state=State.OPEN, secret=True)
    Layout.objects.create(box=secret, questions=[{"options": list("abc"), "settings": {}}])
    for key, answers in casts:
        box.cast_all(secret, [box.NewBallot(key, answers, "Ann", 7)])
    secret.refresh_from_db()
    return secret


def closed(secret):
    box.close_box(secret)
    return secret


def heaps(secret):
    return [bytes(heap.ballots) for heap in Heap.objects.filter(box=secret).order_by("pk")]


def rows(secret):
    return {bundle.prefix: bytes(bundle.ballots) for bundle in Bundle.objects.filter(box=secret)}


# Few distinct bytes, so that keys repeat and share long prefixes.
KEYS = st.lists(st.sampled_from(["00", "01", "80", "ff"]), min_size=4, max_size=4).map(lambda parts: "".join(parts) * 8)


@given(st.lists(st.tuples(KEYS, st.binary(max_size=40)), min_size=10, max_size=40))
def test_bundles_behave_as_a_sorted_mapping(casts):
    secret = filled(casts)
    assert {key: bundles.OpenBundles(secret.pk).get(key) for key, _ in casts} == dict(casts)
    assert bundles.read_trackers(closed(secret).pk) == sorted(dict(casts))
    assert list(read_answers(secret.pk)) == ([] if secret.sealed else sorted(dict(casts).values()))
    assert secret.ballots == len(dict(casts))
    assert all(box.holds(secret, key) for key, _ in casts)
    assert not box.holds(secret, "7f" * 32)


def test_a_closed_box_does_not_depend_on_the_order_of_casting_on_changes_or_on_whose_ballot_was_which(monkeypatch):
    monkeypatch.setattr(envelopes, "HEAP_BYTES", 60)
    draw = random.Random(0)
    casts = [(draw.randbytes(32).hex(), bytes([draw.randrange(30)])) for _ in range(120)]
    changed = [(key, b"first thoughts") for key, _ in casts[::3]]
    keys, answers = zip(*casts, strict=True)
    swapped = list(zip(draw.sample(keys, len(keys)), answers, strict=True))
    first, second = closed(filled(casts)), closed(filled(changed + swapped))
    assert len(rows(first)) > 30
    assert (rows(first), heaps(first)) == (rows(second), heaps(second))
    assert list(read_answers(first.pk)) == sorted(answers)


def test_envelopes_are_alike_in_length_and_in_nothing_else():
    secret = filled([("1" * 64, b""), ("2" * 64, b"x" * 24), ("3" * 64, b"x" * 24)])
    sealed = envelopes.read_bundle(rows(secret)[""]).values()
    assert len({len(each) for each in sealed}) == 1
    assert len({each[start : start + 8] for each in sealed for start in (0, 16, 24)}) == 9


def test_an_envelope_opens_under_its_own_tracker_alone():
    secret = filled([(digit * 64, digit.encode()) for digit in "123"])
    sealed = envelopes.read_bundle(rows(secret)[""])
    Bundle.objects.update(ballots=envelopes.write_bundle(dict.fromkeys(sealed, sealed[b"\x11" * 32])))
    box.close_box(secret)
    with pytest.raises(StillSealedError):
        read_answers(secret.pk)


def test_no_count_is_tried_until_the_ballots_are_unsealed_even_one_that_is_added_meanwhile(monkeypatch):
    monkeypatch.setattr("tallying.box.heaps.later", lambda *_, **__: None)
    secret = filled([(digit * 64, digit.encode()) for digit in "123"])
    Result.objects.create(box=secret, name="irv", lane=Lane.SLOW)
    box.close_box(secret)
    box.add_analysis(secret, "camps")
    assert not due_results(Lane.SLOW)
    empty_into_heaps(secret.pk)
    assert {result.name for result in due_results(Lane.SLOW)} == {"irv", "camps"}


def test_ballots_too_few_to_be_counted_are_not_left_open_to_read():
    secret = closed(filled([("1" * 64, b"mine"), ("2" * 64, b"yours")]))
    assert (heaps(secret), BoxKey.objects.count(), secret.ballots) == ([], 0, 2)
    assert box.holds(secret, "1" * 64)


def test_long_ballots_share_smaller_bundles(monkeypatch):
    monkeypatch.setattr(bundles, "MAX_BALLOTS_IF_LONG", 2)
    casts = [(digit * 64, bytes(bundles.LONG_BYTES // 2)) for digit in "19a"]
    assert rows(filled(casts)).keys() == {"0", "1"}


def test_keys_made_to_share_a_prefix_are_all_kept():
    casts = [(f"{number:064x}", b"x") for number in range(40)]
    secret = filled(casts)
    assert bundles.read_trackers(secret.pk) == [key for key, _ in casts]
    assert max(map(len, rows(secret))) == bundles.MAX_PREFIX_BITS


def test_a_refused_cast_leaves_the_box_as_it_was():
    secret = filled([(f"{number:x}" * 64, b"x") for number in range(4)])
    before = rows(secret), secret.revision, secret.ballots
    with pytest.raises(box.NotAdmittedError):
        box.cast(secret, "f" * 64, b"y", admit=lambda: False)
    secret.refresh_from_db()
    assert (rows(secret), secret.revision, secret.ballots) == before
