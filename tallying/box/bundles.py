"""Secret ballots. A row for each would betray its voter by row order or transaction id, so they share rows.

A database's log keeps every version of a row, next to the change that marks a voter as having voted. So each ballot
is sealed until the close, and then stored apart from its tracker.
"""

from collections.abc import Iterator
from functools import cached_property

from sealing import Key, server_key
from tallying.box import envelopes
from tallying.box.rows import rows_changed, run, select
from tallying.box.statements import NewBallot
from tallying.models import BoxKey, Bundle, Layout

# A cast rewrites one bundle, so these bound its cost. Half a bundle is the crowd that a ballot hides in.
MAX_BALLOTS = 600
MAX_BALLOTS_IF_LONG = 100
LONG_BYTES = 128 << 10
MAX_PREFIX_BITS = 24
# No prefix starts another, so a tracker's is the last that sorts before its bits.
_BUNDLE_OF = """
    SELECT prefix, ballots FROM tallying_bundle WHERE box_id = %s AND prefix <= %s AND %s LIKE prefix || '%%'
    ORDER BY prefix DESC LIMIT 1
"""
_REWRITE = "UPDATE tallying_bundle SET ballots = %s WHERE box_id = %s AND prefix = %s"


class OpenBundles:
    """A box's bundles, each read when a key first needs it. To read or write answers, the caller holds its lock."""

    def __init__(self, box_id: int) -> None:
        self.box_id = box_id
        self.by_prefix: dict[str, dict[bytes, bytes]] = {}
        self.changed: set[str] = set()

    def holds(self, key: str) -> bool:
        tracker = bytes.fromhex(key)
        return tracker in self.by_prefix[self._prefix_of(tracker)]

    def get(self, key: str) -> bytes | None:
        tracker = bytes.fromhex(key)
        envelope = self.by_prefix[self._prefix_of(tracker)].get(tracker)
        return None if envelope is None else envelopes.unseal(self._key, tracker, envelope)

    def put(self, ballot: NewBallot) -> None:
        tracker = bytes.fromhex(ballot.key)
        prefix = self._prefix_of(tracker)
        bundle = self.by_prefix[prefix]
        bundle[tracker] = envelopes.seal(self._key, self._box_key.room, tracker, ballot.answers)
        self.changed.add(prefix)
        is_long = len(bundle) * len(bundle[tracker]) > LONG_BYTES
        if len(bundle) > (MAX_BALLOTS_IF_LONG if is_long else MAX_BALLOTS) and len(prefix) < MAX_PREFIX_BITS:
            self._split(prefix)

    def save(self) -> None:
        for prefix in sorted(self.changed):
            stored = envelopes.write_bundle(self.by_prefix[prefix])
            if not rows_changed(_REWRITE, stored, self.box_id, prefix):
                Bundle.objects.create(box_id=self.box_id, prefix=prefix, ballots=stored)

    def _prefix_of(self, tracker: bytes) -> str:
        """That of the bundle in which the tracker belongs, which is then open."""
        bits = _bits(tracker)
        for prefix in self.by_prefix:
            if bits.startswith(prefix):
                return prefix
        ((prefix, stored),) = run(_BUNDLE_OF, self.box_id, bits, bits) or [("", b"")]
        self.by_prefix[prefix] = envelopes.read_bundle(stored)
        return str(prefix)

    def _split(self, prefix: str) -> None:
        bundle = self.by_prefix.pop(prefix)
        for bit in "01":
            self.by_prefix[prefix + bit] = {each: bundle[each] for each in bundle if _bits(each)[len(prefix)] == bit}
        self.changed = self.changed - {prefix} | {prefix + "0", prefix + "1"}
        Bundle.objects.filter(box_id=self.box_id, prefix=prefix).update(prefix=prefix + "0")

    @cached_property
    def _key(self) -> Key:
        return self._box_key.opened()

    @cached_property
    def _box_key(self) -> BoxKey:
        """Made with the first ballot, when the questions are fixed, and by a process that takes ballots."""
        if found := select(BoxKey, "WHERE box_id = %s", self.box_id):
            return found[0]
        if Bundle.objects.filter(box_id=self.box_id).exists():
            raise BoxKey.DoesNotExist
        room = envelopes.room_for(Layout.objects.get(box_id=self.box_id).questions)
        return BoxKey.objects.create(box_id=self.box_id, room=room, sealed=server_key().seal(Key.random().material))


def read_trackers(box_id: int) -> list[str]:
    return [tracker.hex() for row in bundles_of(box_id) for tracker in envelopes.read_bundle(row.ballots)]


def bundles_of(box_id: int) -> Iterator[Bundle]:
    for pk in Bundle.objects.filter(box_id=box_id).order_by("prefix").values_list("pk", flat=True):
        yield Bundle.objects.get(pk=pk)


def _bits(tracker: bytes) -> str:
    return f"{int.from_bytes(tracker[:4]):032b}"
