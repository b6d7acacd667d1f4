"""The result document of a box, put together from its stored results. Nothing is counted here."""

import hashlib

from tallying.box.rows import run
from tallying.box.snapshot import SealedError, empty_election, methods_with
from tallying.engine.chances import Chances
from tallying.engine.document import Json, add_chances
from tallying.engine.totals import Totals
from tallying.models import CHANCES_RESULT, QUICK_RESULT, Box, Result, State
from tallying.recount.counts import analyses_among, methods_in, summaries_of

# By hand, as every reader asks.
_STAMPS = """
    SELECT result.revision, box.revision, result.id, result.counted_at, box.rebuilt_at, box.state
    FROM tallying_result result JOIN tallying_box box ON box.id = result.box_id WHERE box.id = %s ORDER BY result.id
"""


def stored_document(box: Box) -> Json:
    """A method that has not been counted yet is missing from `results` and named in the question's `pending`."""
    rows = {row.name: row for row in box.results.defer("totals")}
    # Read after the results, so that `current` is never claimed for a ballot that they lack.
    box = Box.objects.select_related("layout").get(pk=box.pk)
    if box.sealed:
        raise SealedError
    document = _summary(box, rows.get(QUICK_RESULT))
    counted = {name: each for row in rows.values() for name, each in _by_method(row, box).items()}
    for each in counted.values():
        document |= each["shared"]
    analyses = analyses_among(rows, box)
    resampled = dict(enumerate(_chances(rows.get(CHANCES_RESULT), box)))
    for index, (question, layout) in enumerate(zip(document["questions"], box.layout.questions, strict=False)):
        methods = methods_with(layout, analyses)
        ready = [name for name in methods if name in counted and counted[name]["results"][index:]]
        question["results"] = {name: result for name in ready if (result := counted[name]["results"][index])}
        question["pending"] = [name for name in methods if name not in question["results"]]
        add_chances(question, resampled.get(index), closed=box.state == State.CLOSED)

    def is_current(name: str) -> bool:
        return name in rows and rows[name].revision >= box.revision

    official = [question["results"].get(question["official"]) for question in document["questions"]]
    deciding = {QUICK_RESULT} | {question["official"] for question in document["questions"]} & rows.keys()
    decided = all(map(is_current, deciding)) and all(result and "error" not in result for result in official)
    return document | {"current": all(map(is_current, rows)), "final": box.state == State.CLOSED and decided}


def document_version(box: Box) -> str:
    """Changes whenever `stored_document` would, at the cost of one small query.

    Of the ballots that wait for a count only the first changes it, so a busy poll has no more versions than it must.
    """
    rows = run(_STAMPS, box.pk)
    stamps = [(counted, counted >= latest, *others) for counted, latest, *others in rows]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:24]


def _summary(box: Box, quick: Result | None) -> Json:
    if quick and quick.counted:
        return {"ballots": quick.counted["ballots"], "questions": quick.counted["summaries"]}
    election = empty_election(box)
    totals = [Totals.of(question.profile) for question in election.questions]
    return {"ballots": 0, "questions": summaries_of(election, totals)}


def _chances(row: Result | None, box: Box) -> list[Chances | None]:
    """Chances from before the close must not stand beside the final result, or go into its record."""
    if row is None or not row.counted or (box.state == State.CLOSED and row.revision < box.revision):
        return []
    return row.counted["chances"]


def _by_method(row: Result, box: Box) -> dict[str, Json]:
    if row.error:
        facts = {"messages": {"error": row.reason}} if row.reason else {}
        failed = {"results": [{"error": row.error, **facts}] * len(box.layout.questions), "shared": {}}
        return {method.name: failed for method in methods_in(row.name, box)}
    return row.counted["methods"] if row.counted else {}
