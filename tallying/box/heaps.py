"""A closed secret box's ballots: unsealed, added up and apart from their trackers.

They move there after the close, in pieces. The heaps count from the moment at which the box's key is deleted.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count

from django.db import transaction

from tallying.box import envelopes
from tallying.box.bundles import bundles_of
from tallying.box.journal import forget_on_commit
from tallying.box.packing import left_blank, marks_in
from tallying.engine.budgets.terms import DISTRICT, WITHHELD_BELOW
from tallying.models import MIN_SECRET_BALLOTS, Box, BoxKey, Heap, Layout
from workqueue.chores import chore, later
from workqueue.pieces import write_in_pieces
from workqueue.sweeps import wake_workers


class StillSealedError(Exception):
    """The box has closed, but its ballots are not yet in their heaps."""


def unseal_later(box: Box) -> None:
    """In the transaction that closes the box. Raises WrongKeyError, as a box that cannot be unsealed must not close."""
    if box_key := BoxKey.objects.filter(box=box).first():
        box_key.opened()
        later(empty_into_heaps, box_id=box.pk)


@chore
def empty_into_heaps(box_id: int) -> None:
    if box_key := BoxKey.objects.select_related("box__layout").filter(box_id=box_id).first():
        _make_heaps(box_key)
    write_in_pieces(_dropping_envelopes(box_id))
    forget_on_commit()


def read_answers(box_id: int) -> Iterator[bytes]:
    """In an order that depends on nothing but what they say."""
    if BoxKey.objects.filter(box_id=box_id).exists():
        raise StillSealedError
    return envelopes.read_heaps(Heap.objects.get(pk=pk).ballots for pk in _heap_ids(box_id))


def _make_heaps(box_key: BoxKey) -> None:
    box, key, ballots = box_key.box, box_key.opened(), Counter[bytes]()
    # Ballots that are too few ever to be counted would only betray their voters.
    for row in () if box.sealed else bundles_of(box.pk):
        sealed = envelopes.read_bundle(row.ballots)
        ballots.update(envelopes.unseal(key, tracker, envelope) for tracker, envelope in sealed.items())
    thin = _thin_districts(box.layout, ballots)
    heaps = list(envelopes.write_heaps(_left_blank(ballots, thin) if thin else ballots))

    def lock() -> None:
        """Raises if the poll has been deleted, or another process has finished this."""
        Box.objects.select_for_update().get(pk=box.pk)  # as deleting does first, or each could wait for the other
        BoxKey.objects.get(pk=box.pk)

    write_in_pieces(map(partial(_store, box.pk), count(), heaps), lock)
    with transaction.atomic():
        lock()
        Heap.objects.filter(pk__in=_heap_ids(box.pk)[len(heaps) :]).delete()
        for position in thin:
            box.layout.questions[position]["settings"][WITHHELD_BELOW] = MIN_SECRET_BALLOTS
        box.layout.save()
        box_key.delete()
        transaction.on_commit(wake_workers)


def _store(box_id: int, place: int, heap: bytes) -> None:
    """Over the one that an earlier attempt left in that place."""
    if not Heap.objects.filter(pk__in=_heap_ids(box_id)[place : place + 1]).update(ballots=heap):
        Heap.objects.create(box_id=box_id, ballots=heap)


def _heap_ids(box_id: int) -> list[int]:
    return list(Heap.objects.filter(box_id=box_id).order_by("pk").values_list("pk", flat=True))


def _dropping_envelopes(box_id: int) -> Iterator[None]:
    for row in bundles_of(box_id):
        row.ballots = envelopes.write_bundle(dict.fromkeys(envelopes.read_bundle(row.ballots), b""))
        row.save(update_fields=["ballots"])
        yield


def _thin_districts(layout: Layout, ballots: Counter[bytes]) -> set[int]:
    """The roll shows who voted in a district, so too few answers to its question would betray them just the same."""
    by_district = {position for position, each in enumerate(layout.questions) if each["settings"].get(DISTRICT.name)}
    answers = Counter[int]()
    for packed, times in ballots.items() if by_district else ():
        answers.update({position: times for position, marks in marks_in(packed).items() if marks})
    return {position for position in by_district if 0 < answers[position] < MIN_SECRET_BALLOTS}


def _left_blank(ballots: Counter[bytes], questions: set[int]) -> Counter[bytes]:
    kept = Counter[bytes]()
    for packed, times in ballots.items():
        kept[left_blank(packed, questions)] += times
    return kept
