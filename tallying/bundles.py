"""Secret ballots. A row for each would betray its voter by row order or transaction id, so they share rows.

A bundle is a stored format: for each ballot in key order, the 32-byte key, a uint32 length and the answers.
"""

import struct
from collections.abc import Iterator

from tallying.models import Bundle

# A cast rewrites one bundle, so this bounds its cost; half of it is the crowd that a ballot hides in.
MAX_BALLOTS = 600
MAX_PREFIX_BITS = 24
_ENTRY = struct.Struct("<32sI")


class OpenBundle:
    """The bundle in which a key belongs. The caller holds the box's lock."""

    def __init__(self, box_id: int, key: str) -> None:
        self.key = bytes.fromhex(key)
        prefixes = [_bits(self.key)[:length] for length in range(MAX_PREFIX_BITS + 1)]
        self.row = Bundle.objects.filter(box_id=box_id, prefix__in=prefixes).first() or Bundle(box_id=box_id)
        self.ballots = dict(_decode(self.row.ballots))

    def get(self) -> bytes | None:
        return self.ballots.get(self.key)

    def put(self, answers: bytes) -> None:
        self.ballots[self.key] = answers
        depth = len(self.row.prefix)
        if len(self.ballots) > MAX_BALLOTS and depth < MAX_PREFIX_BITS:
            upper = {key: self.ballots.pop(key) for key in list(self.ballots) if _bits(key)[depth] == "1"}
            Bundle.objects.create(box_id=self.row.box_id, prefix=self.row.prefix + "1", ballots=_encode(upper))
            self.row.prefix += "0"
        self.row.ballots = _encode(self.ballots)
        self.row.save()


def read_all(box_id: int) -> Iterator[tuple[str, bytes]]:
    """Every key with its answers, in key order."""
    for pk in Bundle.objects.filter(box_id=box_id).order_by("prefix").values_list("pk", flat=True):
        for key, answers in _decode(Bundle.objects.get(pk=pk).ballots):
            yield key.hex(), answers


def _bits(key: bytes) -> str:
    return f"{int.from_bytes(key[:4]):032b}"


def _encode(ballots: dict[bytes, bytes]) -> bytes:
    return b"".join([_ENTRY.pack(key, len(answers)) + answers for key, answers in sorted(ballots.items())])


def _decode(stored: bytes | memoryview) -> Iterator[tuple[bytes, bytes]]:
    data, offset = bytes(stored), 0
    while offset < len(data):
        key, length = _ENTRY.unpack_from(data, offset)
        offset += _ENTRY.size + length
        yield key, data[offset - length : offset]
