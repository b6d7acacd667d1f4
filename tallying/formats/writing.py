"""Writing ballots, or refusing where a format would lose part of them."""

from collections.abc import Iterator

from tallying.engine import Election
from tallying.formats.errors import FileError, quoted
from tallying.formats.registry import Capacity, Format, all_formats

SHAPE_NAMES = {"ranking": "rankings", "pairs": "matches between two options", "points": "points", "ratings": "ratings"}


def writable_formats() -> list[Format]:
    return [each for each in all_formats().values() if each.write]


def write(election: Election, format: str) -> Iterator[bytes]:
    """The file, in pieces. Raises FileError at once, before any piece, if the format cannot hold these ballots."""
    chosen = all_formats().get(format)
    if chosen is None or chosen.write is None:
        names = ", ".join(each.name for each in writable_formats())
        raise FileError(f"Ballots cannot be written as {quoted(format)}. The formats are {names}.")
    if not election.questions:
        raise FileError("There is no question, so there are no ballots to write.")
    if excess := _excess(election, chosen.holds):
        raise FileError(f"{chosen.title} cannot hold {excess}. CSV and xlsx can.")
    return chosen.write(election)


def _excess(election: Election, holds: Capacity) -> str | None:
    if len(election.questions) > 1 and not holds.questions:
        return f"more than one question, and there are {len(election.questions):,}"
    for profile in (question.profile for question in election.questions):
        if profile.shape not in holds.shapes:
            return SHAPE_NAMES[profile.shape]
        if not holds.weights and (profile.weights != 1).any():
            return "voters' weights"
        if not holds.subsets and (profile.subset & (profile.lengths < len(profile.options))).any():
            return "ballots that were shown only some of the options"
    return None
