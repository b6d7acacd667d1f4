"""Writing many ballots without holding them all as objects or text."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from tallying.engine import Ballot, Profile

BATCH = 2_000


def ballots_of(profile: Profile) -> Iterator[Ballot]:
    for start in range(0, len(profile), BATCH):
        yield from profile.take(np.arange(start, min(start + BATCH, len(profile))))


def commonest_first(profile: Profile) -> Profile:
    """Identical ballots as one row, as the text formats want them."""
    merged = profile.merged()
    return merged.take(np.argsort(-merged.counts, kind="stable"))


def encoded(lines: Iterable[str]) -> Iterator[bytes]:
    remaining = iter(lines)
    while batch := list(islice(remaining, BATCH)):
        yield ("\n".join(batch) + "\n").encode()
