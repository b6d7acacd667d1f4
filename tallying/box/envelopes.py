"""Secret ballots as bytes. These are stored formats: released data must stay readable.

An envelope is one ballot's answers, after their uint32 length, padded with zeros and sealed with its tracker.
A bundle has a margin and then, in order, each 32-byte tracker, a uint32 length and the envelope, or none once closed.
A heap has, in the order of their bytes, each distinct ballot's uint32 count, a uint32 length and the answers.
"""

import heapq
import math
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sealing import Key
from tallying.box.packing import RECORD, QuestionLayout
from workqueue.pieces import in_batches

HEAP_BYTES = 512 << 10
SORTED_AT_ONCE = 20_000
# SQLite keeps up to a page of each row in its tree, where rebalancing leaves old copies that `secure_delete` misses.
MARGIN = bytes(4096)
_LENGTH = struct.Struct("<I")
_BY_TRACKER = struct.Struct("<32sI")
_BY_COUNT = struct.Struct("<II")


def room_for(questions: Sequence[QuestionLayout]) -> int:
    """The length of a ballot that lists every option. All are padded to it, or an abstention would stand out."""
    return RECORD.itemsize * sum(1 + len(question["options"]) for question in questions)


def seal(key: Key, room: int, tracker: bytes, answers: bytes) -> bytes:
    padded = answers.ljust(room * max(math.ceil(len(answers) / room), 1), b"\0")
    return key.seal(_LENGTH.pack(len(answers)) + padded, tracker)


def unseal(key: Key, tracker: bytes, envelope: bytes) -> bytes:
    plain = key.open(envelope, tracker)
    (length,) = _LENGTH.unpack_from(plain)
    return plain[_LENGTH.size : _LENGTH.size + length]


def write_bundle(envelopes: Mapping[bytes, bytes]) -> bytes:
    entries = [_BY_TRACKER.pack(tracker, len(each)) + each for tracker, each in sorted(envelopes.items())]
    return b"".join([MARGIN, *entries])


def read_bundle(stored: bytes | memoryview) -> dict[bytes, bytes]:
    return dict(_entries(_BY_TRACKER, stored[len(MARGIN) :]))


def write_heaps(ballots: Counter[bytes]) -> Iterator[bytes]:
    # Sorting them all at once would hold the interpreter's lock for as long.
    in_order, heap = heapq.merge(*map(sorted, in_batches(ballots, SORTED_AT_ONCE))), bytearray()
    for answers in in_order:
        heap += _BY_COUNT.pack(ballots[answers], len(answers)) + answers
        if len(heap) >= HEAP_BYTES:
            yield bytes(heap)
            heap.clear()
    if heap:
        yield bytes(heap)


def read_heaps(heaps: Iterable[bytes | memoryview]) -> Iterator[bytes]:
    """Each ballot's answers, as often as it was cast."""
    for heap in heaps:
        for count, answers in _entries(_BY_COUNT, heap):
            yield from [answers] * count


def _entries(heading: struct.Struct, stored: bytes | memoryview) -> Iterator[tuple[Any, bytes]]:
    data, offset = bytes(stored), 0
    while offset < len(data):
        label, length = heading.unpack_from(data, offset)
        offset += heading.size + length
        yield label, data[offset - length : offset]
