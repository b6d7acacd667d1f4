"""Reads a box as it stood at one revision.

Rows say between which revisions they count, so short separate queries give a consistent view. A long read
transaction would hold up every voter on SQLite.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet

from tallying.box import bundles, heaps
from tallying.box.packing import Pile, QuestionLayout, unpack
from tallying.engine import Election, Profile
from tallying.engine.methods import camps
from tallying.engine.registry import get_method
from tallying.models import Ballot, BatchPiece, Box

PAGE = 10_000
CAST_COLUMNS = ("voter", "weight", "answers")


class SealedError(Exception):
    """A secret box is read only after the close, and only if it has enough ballots."""


def read_election(box: Box, analyses: Sequence[str] = ()) -> Election:
    """All ballots that count at the revision that `box` was loaded with. `analyses` join the questions' methods."""
    return _unpack(box, read_pile(box), analyses)


def methods_with(layout: QuestionLayout, analyses: Sequence[str]) -> list[str]:
    """A question's own methods, and those of the analyses that take its answers."""
    fitting = (name for name in analyses if layout["shape"] in get_method(name).shapes)
    return list(dict.fromkeys([*layout["methods"], *fitting]))


def read_changes(box: Box, since: int) -> tuple[Election, Election]:
    """The ballots that came into the count after a revision, and those that left it."""
    retired = Ballot.objects.filter(box=box, retired__gt=since, retired__lte=box.revision, revision__lte=since)
    gone = Pile()
    _add_cast(gone, retired.values_list("revision", *CAST_COLUMNS))
    return _unpack(box, read_pile(box, since)), _unpack(box, gone)


def read_pile(box: Box, since: int = -1) -> Pile:
    pile = Pile()
    if box.secret:
        _require_unsealed(box)
        for answers in heaps.read_answers(box.pk):
            pile.add(answers)
        return pile
    _add_imported(pile, box, since)
    _add_cast(pile, _pages(box, since, *CAST_COLUMNS))
    return pile


def read_imported(box: Box) -> list[Profile]:
    """By question, the imported ballots as they came, with options since withdrawn. Empty if there are none."""
    _add_imported(pile := Pile(), box, -1)
    if not pile.counts:
        return []
    layouts = [layout | {"withdrawn": []} for layout in box.layout.questions]
    return [question.profile for question in unpack(pile, layouts, box.layout.aligned).questions]


def read_keys(box: Box) -> list[str]:
    """The keys of the ballots that were cast, sorted so that they say nothing of who cast which."""
    if box.secret:
        _require_unsealed(box)
        return bundles.read_trackers(box.pk)
    return sorted(key for _, key in _pages(box, -1, "key") if key)


def empty_election(box: Box) -> Election:
    return _unpack(box, Pile())


def _require_unsealed(box: Box) -> None:
    if box.sealed:
        raise SealedError


def _add_cast(pile: Pile, rows: Iterable[tuple[Any, ...]]) -> None:
    for revision, voter, weight, answers in rows:
        pile.add(answers, 1, weight, voter)
        pile.revisions.append(revision)


def _add_imported(pile: Pile, box: Box, since: int) -> None:
    pieces = BatchPiece.objects.filter(batch__box=box, batch__revision__gt=since, batch__revision__lte=box.revision)
    for pk, revision in pieces.order_by("pk").values_list("pk", F("batch__revision")):
        piece = BatchPiece.objects.get(pk=pk)
        pile.label_next(piece.prompts, piece.categories, piece.characters)
        pile.answers += piece.answers
        pile.counts += piece.counts
        pile.weights += piece.weights
        pile.voters += piece.voters
        pile.revisions += [revision] * len(piece.counts)


def _pages(box: Box, since: int, *columns: str) -> Iterator[tuple[Any, ...]]:
    counting: QuerySet[Ballot] = Ballot.objects.filter(Q(retired=None) | Q(retired__gt=box.revision), box=box)
    for start in range(since, box.revision, PAGE):
        page = counting.filter(revision__gt=start, revision__lte=min(start + PAGE, box.revision))
        yield from page.order_by("revision").values_list("revision", *columns)


def _unpack(box: Box, pile: Pile, analyses: Sequence[str] = ()) -> Election:
    layouts = []
    for layout in box.layout.questions:
        methods, settings = methods_with(layout, analyses), layout["settings"]
        if box.secret and camps.METHOD.name in methods:  # here, so that the count and the record agree on it
            settings = camps.for_secret_ballots(settings)
        layouts.append(layout | {"methods": methods, "settings": settings})
    return unpack(pile, layouts, box.layout.aligned)
