"""The secret ballot box."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tallying import box, bundles
from tallying.models import Box, Bundle, State

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def small_bundles(monkeypatch):
    monkeypatch.setattr(bundles, "MAX_BALLOTS", 4)


def filled(casts):
    secret = Box.objects.create(state=State.OPEN, secret=True)
    for key, answers in casts:
        box.cast(secret, key, answers, voter="Ann", weight=7)
    secret.refresh_from_db()
    return secret


def rows(secret):
    return {bundle.prefix: bytes(bundle.ballots) for bundle in Bundle.objects.filter(box=secret)}


# Few distinct bytes, so that keys repeat and share long prefixes.
KEYS = st.lists(st.sampled_from(["00", "01", "80", "ff"]), min_size=4, max_size=4).map(lambda parts: "".join(parts) * 8)


@given(st.lists(st.tuples(KEYS, st.binary(max_size=20)), min_size=10, max_size=40))
def test_bundles_behave_as_a_sorted_mapping(casts):
    secret = filled(casts)
    assert list(bundles.read_all(secret.pk)) == sorted(dict(casts).items())
    assert secret.ballots == len(dict(casts))
    assert all(box.holds(secret, key) for key, _ in casts)
    assert not box.holds(secret, "7f" * 32)


def test_what_is_stored_does_not_depend_on_the_order_of_casting_or_on_changes():
    draw = random.Random(0)
    casts = [(draw.randbytes(32).hex(), draw.randbytes(12)) for _ in range(120)]
    changed = [(key, b"first thoughts") for key, _ in casts[::3]]
    first, second = rows(filled(casts)), rows(filled(changed + draw.sample(casts, len(casts))))
    assert len(first) > 30
    assert first == second


def test_keys_made_to_share_a_prefix_are_all_kept():
    casts = [(f"{number:064x}", b"x") for number in range(40)]
    secret = filled(casts)
    assert list(bundles.read_all(secret.pk)) == casts
    assert max(map(len, rows(secret))) == bundles.MAX_PREFIX_BITS


def test_a_refused_cast_leaves_the_box_as_it_was():
    def refuse():
        raise PermissionError

    secret = filled([(f"{number:x}" * 64, b"x") for number in range(4)])
    before = rows(secret), secret.revision, secret.ballots
    with pytest.raises(PermissionError):
        box.cast(secret, "f" * 64, b"y", admit=refuse)
    secret.refresh_from_db()
    assert (rows(secret), secret.revision, secret.ballots) == before
