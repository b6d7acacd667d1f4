"""Filling a seat again from the same ballots, after a disqualification or a vacancy (ERS97, rule 7.1).

The seats stay as many. Those who leave are passed over, and the other winners cannot lose their seats. Only the
leavers' seats are filled, and one that nobody can take stays vacant. A countback's edition of the record holds the one
question, and every step since the close, so that it can be checked alone.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tallying.engine import CountError, Election, Question
from tallying.engine.document import Json, count_all
from tallying.engine.lot import first_by_lot
from tallying.engine.outcome import with_facts
from tallying.engine.registry import get_method
from tallying.engine.rules.default_option import DEFAULT_OPTION
from tallying.engine.rules.seats import REFILLED, REOPEN, SITTING, WITHDRAWN
from wording import Message

REASONS = ("vacancy", "disqualification")
AMENDED = (WITHDRAWN.name, SITTING.name, REFILLED.name)
SAME_IN_BOTH = ("title", "options", "labels", "shape", "unranked", "ballots")


def has_seats(question: Json) -> bool:
    """Of an entry of a result document."""
    return SITTING in get_method(question["official"]).settings and question["shape"] != "pairs"


def nobody_in(settings: Mapping[str, Any]) -> set[str]:
    """The options that stand for an empty seat."""
    return {key for setting in (REOPEN, DEFAULT_OPTION) if (key := setting.read(settings.get(setting.name)))}


def seat_holders(question: Json, settings: Mapping[str, Any]) -> list[str]:
    """Those whom an entry of a result document elects. Of several who tie for one office, the lot's choice."""
    result = question["results"][question["official"]]
    if error := with_facts(result).get("error"):
        raise CountError("mismatch", case="no-result", cause=error)
    drawn, nobody = first_by_lot(result), nobody_in(settings)
    winners = result["winners"] if drawn is None or get_method(question["official"]).fills_seats(result) else [drawn]
    return [key for key in winners if key not in nobody]


def hopefuls(question: Json, settings: Mapping[str, Any]) -> list[str]:
    """Those who could take a seat in a countback."""
    out = {*seat_holders(question, settings), *nobody_in(settings), *_named(WITHDRAWN, settings)}
    return [key for key in question["options"] if key not in out]


def settings_after(question: Json, settings: Mapping[str, Any], step: Json) -> Json:
    """The settings for a countback, from the count before it and its settings.

    `step` names those `leaving` their seats, and any others who are `unavailable`. Raises CountError unless a count
    could follow.
    """
    holders, others = seat_holders(question, settings), hopefuls(question, settings)
    if not step["leaving"]:
        raise CountError("no-countback", case="nobody-leaves")
    if seatless := [key for key in step["leaving"] if key not in holders]:
        raise CountError("no-countback", case="no-seat", option=seatless[0])
    if unknown := [key for key in step["unavailable"] if key not in others]:
        raise CountError("no-countback", case="not-standing", option=unknown[0])
    elsewhere = [key for key in _named(SITTING, settings) if key not in question["options"]]
    return {
        **settings,
        WITHDRAWN.name: [*_named(WITHDRAWN, settings), *step["leaving"], *step["unavailable"]],
        SITTING.name: [*elsewhere, *(key for key in holders if key not in step["leaving"])],
        REFILLED.name: len(set(step["leaving"])),
    }


def count_back(first: Question, counted: Json | None, steps: Sequence[Json], lot: str) -> tuple[Question, Json, Json]:
    """Counts as at the close, unless given what was `counted` then, and once for each step, by the official method.

    Returns the question with its last settings, its result document, and who is `sitting` and newly `elected`.
    """
    question = replace(first, methods=first.methods[:1])
    document = {"questions": [counted]} if counted else count_all(Election([question]), lot)
    for step in steps:
        question = replace(question, settings=settings_after(document["questions"][0], question.settings, step))
        document = count_all(Election([question]), lot)
    holders, sitting = seat_holders(document["questions"][0], question.settings), _named(SITTING, question.settings)
    seats = {
        "sitting": [key for key in holders if key in sitting],
        "elected": [key for key in holders if key not in sitting],
    }
    return question, document, seats


def settings_at_close(record: Json) -> list[Json]:
    """By question, without what a countback changed."""
    undone = record["countback"]["at_close"] if "countback" in record else {}
    return [
        question["settings"] | {name: undone[name] for name in AMENDED if name in undone}
        for question in record["questions"]
    ]


def countback_mismatches(record: Json, election: Election) -> Iterator[Message]:
    """Whether those whom it protects are those whom the ballots elected, and it passes over no others than it says."""
    stated = record["countback"]
    published = [
        (event.get("edition"), event.get("reason"))
        for event in record["history"]
        if event["step"] == "countback" and event.get("question") == stated["question"]
    ]
    steps = [(step["edition"], step["reason"]) for step in stated["steps"]]
    known = all(reason in REASONS for _edition, reason in steps)
    if len(election.questions) != 1 or not (steps and known and stated["follows"]) or steps != published:
        yield Message("mismatch", case="countback-history")
        return
    (question,) = election.questions
    first = replace(
        question, settings={**question.settings, **{name: stated["at_close"].get(name) for name in AMENDED}}
    )
    try:
        again, _document, seats = count_back(first, None, stated["steps"], record["lot"]["value"])
    except CountError as error:
        yield error.reason
        return
    if any(again.settings[name] != question.settings.get(name) for name in AMENDED):
        yield Message("mismatch", case="countback-terms")
    if any(seats[name] != stated[name] for name in seats):
        yield Message("mismatch", case="countback-seats")


def mismatches_with_first(record: Json, first: Json, sha256: str) -> Iterator[Message]:
    """Whether a countback is of the very ballots and rules of the close's edition, whose SHA-256 is given."""
    stated = record.get("countback")
    if not stated or stated["follows"][:1] != [sha256] or not 0 <= stated["question"] < len(first["questions"]):
        yield Message("mismatch", case="first-edition")
        return
    original = first["questions"][stated["question"]]
    same = [record[name] == first[name] for name in ("lot", "trackers", "turnout")]
    for question, settings in zip(record["questions"], settings_at_close(record), strict=True):
        same += [question[name] == original[name] for name in SAME_IN_BOTH]
        same.append(question["methods"] == original["methods"][:1])
        declared = [setting.name for name in question["methods"][:1] for setting in get_method(name).settings]
        same += [settings.get(name) == original["settings"].get(name) for name in declared]
    if not all(same):
        yield Message("mismatch", case="first-ballots")


def _named(setting: Any, settings: Mapping[str, Any]) -> tuple[str, ...]:
    return setting.read(settings.get(setting.name)) or ()
