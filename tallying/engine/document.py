"""The result document: the same from a file, from the API and in a published record."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallying.engine.added import too_new
from tallying.engine.chances import Chances, chances_in
from tallying.engine.counting import count_jointly, count_question
from tallying.engine.criteria import count_each_criterion
from tallying.engine.defaults import methods_of
from tallying.engine.election import Election, Question
from tallying.engine.errors import CountError
from tallying.engine.exclusion import without_excluded
from tallying.engine.lot import DEFAULT_SEED, Lot
from tallying.engine.outcome import plain, with_english
from tallying.engine.outlook import ballots_needed
from tallying.engine.registry import Context, Method, get_method
from tallying.engine.totals import MAX_OPTIONS_IN_GRIDS, Totals
from tallying.engine.words import words_for
from wording import Words

Json = dict[str, Any]


def result_document(election: Election, lot: str = DEFAULT_SEED) -> Json:
    """The counts, and how sure each question's official result is."""
    document = count_all(election, lot)
    for question, chances in zip(document["questions"], chances_in(without_excluded(election)), strict=True):
        add_chances(question, chances, closed=False)
    return document


def count_all(election: Election, lot: str) -> Json:
    """Counts every question by its methods. A method that cannot take a question gives an `error` there."""
    everyone, election = election, without_excluded(election)
    totals = [Totals.of(question.profile) for question in election.questions]
    questions: list[Json] = [
        summarise(question, sums) | {"results": {}} for question, sums in zip(election.questions, totals, strict=True)
    ]
    document: Json = {"ballots": election.ballots, "questions": questions}
    for name in dict.fromkeys(name for question in election.questions for name in methods_of(question)):
        method = get_method(name)
        counted = count_election(method, everyone if method.reads == "election" else election, totals, lot)
        document |= counted["shared"]
        for question, result in zip(questions, counted["results"], strict=True):
            if result is not None:
                question["results"][name] = result
    return document


def add_chances(question: Json, resampled: Chances | None, *, closed: bool) -> None:
    """A statistical method that is official has its own chances. A closed vote is decided, so it needs no ballots."""
    official = question["results"].get(question["official"], {})
    # The chance of being the best is not the chance of a seat.
    own = None if "vacant" in official else official.get("p_best")
    chances, winners = own or resampled, official.get("winners")
    if not (chances and winners):
        return
    question["chances"] = chances
    method = get_method(question["official"])
    # A method that counts all questions together says itself whether they are settled.
    if not closed and method.reads != "election" and "too_new" not in official:
        tied = len(winners) > 1 and not method.fills_seats(official)
        needed = None if tied else ballots_needed(chances, winners, question["ballots"] - question["blank"])
        question |= {"settled": needed == 0, "more_ballots": needed}


def summarise(question: Question, totals: Totals) -> Json:
    """The part of a question's entry that depends on no method."""
    summary = {
        "title": question.title,
        "options": list(totals.options),
        "ballots": totals.ballots,
        "blank": totals.blanks,
    }
    if question.labels:
        summary["labels"] = dict(question.labels)
    if len(totals.options) <= MAX_OPTIONS_IN_GRIDS:
        summary |= {
            "pairwise": _whole_if_possible(totals.pairwise),
            "places": _whole_if_possible(totals.places),
        }
    return summary | {
        "condorcet_winner": totals.without(too_new(totals, question.settings)).condorcet_winner,
        "majority_choice": totals.majority_choice,
        "shape": totals.shape,
        "weight": totals.weight,
        "official": methods_of(question)[0],
    }


def count_election(
    method: Method,
    election: Election,
    totals: Sequence[Totals],
    lot: str,
    previous: Json | None = None,
    *,
    rough: bool = False,
) -> Json:
    """One method's `results` by question (None where it was not asked for), and what they have `shared`.

    A method that reads totals never looks at the profiles, so those may be empty.
    """
    asked = [method.name in methods_of(question) for question in election.questions]
    if method.reads == "election":
        return count_each_criterion(
            election, lambda each: _count_together(method, each, asked, Context(Lot(lot), previous))
        )
    before = previous["results"] if previous else [None] * len(asked)
    results = [
        _count_one(method, question, sums, Context(Lot(lot), last, rough=rough)) if wanted else None
        for question, sums, wanted, last in zip(election.questions, totals, asked, before, strict=True)
    ]
    return {"results": results, "shared": {}}


def _count_one(method: Method, question: Question, totals: Totals, context: Context) -> Json:
    try:
        outcome = count_question(method, totals, question.profile, question.settings, context)
    except CountError as error:
        return with_english({"error": error.reason}, _words(question))
    return outcome.about(_words(question)).to_json()


def _count_together(method: Method, election: Election, asked: Sequence[bool], context: Context) -> Json:
    try:
        joint = count_jointly(method, election, election.questions[0].settings, context)
    except CountError as error:
        failed = with_english({"error": error.reason}, Words())
        return {"results": [failed if wanted else None for wanted in asked], "shared": {}}
    results = [
        outcome.about(_words(question)).to_json() if wanted else None
        for outcome, question, wanted in zip(joint.outcomes, election.questions, asked, strict=True)
    ]
    return {"results": results, "shared": plain(joint.shared)}


def _words(question: Question) -> Words:
    entry = {"labels": question.labels, "shape": question.profile.shape, "official": methods_of(question)[0]}
    return words_for(entry, question.settings)


def _whole_if_possible(matrix: NDArray[np.float64]) -> list[list[float]]:
    return (matrix.astype(np.int64) if (matrix == matrix.round()).all() else matrix).tolist()
