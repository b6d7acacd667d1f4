"""What a recount computes: the body of one stored result, from the last one where that is possible."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from tallying.box.snapshot import empty_election, read_changes, read_election
from tallying.engine import Election
from tallying.engine.chances import chances_in, is_resampled
from tallying.engine.document import Json, count_election, summarise
from tallying.engine.exclusion import without_excluded
from tallying.engine.registry import Method, get_method
from tallying.engine.totals import Totals
from tallying.models import CHANCES_RESULT, QUICK_RESULT, Box, Result, State
from tallying.recount.running import dump_totals, load_totals

# With so many, the draws for a live result are economised. A final result always has them all.
MANY_QUESTIONS = 5

logger = logging.getLogger(__name__)


def count_result(result: Result, box: Box) -> tuple[Json, bytes | None]:
    """The new body, and the running totals to keep with it."""
    if result.name == CHANCES_RESULT:
        return _count_chances(box), None
    methods = methods_in(result.name, box)
    if all(method.reads == "totals" for method in methods):
        return _count_totals(result, box, methods)
    (method,) = methods
    election = read_election(box, analyses_among([method.name], box))
    if method.reads != "election":
        election = without_excluded(election)
    if box.state == State.CLOSED and method.reads == "profile":
        # These are the rows of the published record, so a seeded sampler repeats itself there.
        merged = [replace(question, profile=question.profile.merged()) for question in election.questions]
        election = replace(election, questions=merged)
    totals = [] if method.reads == "election" else _totals_of(election)
    # The final result must equal an offline recount, so it starts from nothing.
    previous = result.counted["methods"][method.name] if result.counted and box.state != State.CLOSED else None
    counted = count_election(method, election, totals, box.lot, previous, rough=_is_rough(box))
    return {"methods": {method.name: counted}}, None


def methods_in(result_name: str, box: Box) -> list[Method]:
    if result_name == CHANCES_RESULT:
        return []
    if result_name != QUICK_RESULT:
        return [get_method(result_name)]
    names = dict.fromkeys(name for question in box.layout.questions for name in question["methods"])
    return [method for method in map(get_method, names) if method.quick]


def analyses_among(result_names: Iterable[str], box: Box) -> list[str]:
    """The methods that were added after the close, which the layout therefore lacks."""
    planned = {name for question in box.layout.questions for name in question["methods"]}
    return sorted(set(result_names) - planned - {QUICK_RESULT, CHANCES_RESULT})


def summaries_of(election: Election, totals: list[Totals]) -> list[Json]:
    return [summarise(question, sums) for question, sums in zip(election.questions, totals, strict=True)]


def _is_rough(box: Box) -> bool:
    return box.state != State.CLOSED and len(box.layout.questions) >= MANY_QUESTIONS


def _count_chances(box: Box) -> Json:
    questions = empty_election(box).questions
    if not any(is_resampled(question, len(questions)) for question in questions):
        return {"methods": {}, "chances": []}
    return {"methods": {}, "chances": chances_in(without_excluded(read_election(box)), rough=_is_rough(box))}


def _count_totals(result: Result, box: Box, methods: list[Method]) -> tuple[Json, bytes]:
    if result.totals is not None and result.counted and result.revision >= box.rebuilt_at:
        election, totals, changed = _catch_up(result.totals, result.revision, box)
        body = result.counted
    else:
        election = without_excluded(read_election(box))
        totals, changed = _totals_of(election), list(range(len(election.questions)))
        if box.state == State.CLOSED and result.totals is not None and result.revision == box.revision - 1:
            _check_running_totals(result.totals, election, totals, box)
        blank = {method.name: {"results": [None] * len(totals), "shared": {}} for method in methods}
        body = {"summaries": [None] * len(totals), "methods": blank}

    part = replace(election, questions=[election.questions[index] for index in changed])
    sums = [totals[index] for index in changed]
    _patch(body["summaries"], changed, summaries_of(part, sums))
    for method in methods:
        _patch(body["methods"][method.name]["results"], changed, count_election(method, part, sums, box.lot)["results"])
    ballots = (max if election.aligned else sum)([0, *(each.ballots for each in totals)])
    return body | {"ballots": ballots}, dump_totals(totals)


def _catch_up(stored: bytes | memoryview, since: int, box: Box) -> tuple[Election, list[Totals], list[int]]:
    """Costs what has changed since the last count, however many ballots came before."""
    added, removed = map(without_excluded, read_changes(box, since))
    totals = load_totals(stored, [question.profile for question in added.questions])
    changed = []
    for index, (new, old) in enumerate(zip(added.questions, removed.questions, strict=True)):
        if len(new.profile):
            totals[index] += Totals.of(new.profile)
        if len(old.profile):
            totals[index] -= Totals.of(old.profile)
        if len(new.profile) or len(old.profile):
            changed.append(index)
    return added, totals, changed


def _check_running_totals(stored: bytes | memoryview, election: Election, fresh: list[Totals], box: Box) -> None:
    """The count from nothing is what stands. If the live results differed from it, the operator should know."""
    running = load_totals(stored, [question.profile for question in election.questions])
    differences = [mine - theirs for mine, theirs in zip(running, fresh, strict=True)]
    if any(left.ballots or (abs(left.wins.data) > 1e-6).any() for left in differences):
        logger.error("The running totals of box %s disagree with its final count.", box.pk)


def _totals_of(election: Election) -> list[Totals]:
    return [Totals.of(question.profile) for question in election.questions]


def _patch(by_question: list[Json | None], indices: list[int], values: list[Json]) -> None:
    for index, value in zip(indices, values, strict=True):
        by_question[index] = value
