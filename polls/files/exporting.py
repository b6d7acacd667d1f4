"""A poll's ballots and results as files, the same from the pages and the API."""

import threading
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Forbidden, Missing
from polls.core.access import Visitor, require_visible_results
from polls.core.log import log
from polls.core.results import results_of
from polls.models import Poll
from tallying.box.heaps import StillSealedError
from tallying.box.snapshot import read_election
from tallying.engine import Election
from tallying.engine.exclusion import without_excluded
from tallying.formats import FileError, writable_formats, write
from tallying.formats.codecs.preflib import ORDINAL_TYPES, check_type
from tallying.formats.sheets import WRITERS, write_rows
from tallying.formats.streaming import commonest_first
from tallying.report import Report
from tallying.report.count_sheet import count_sheet
from tallying.report.export import RESULT_CONTENT_TYPES, write_results

RESULT_FORMATS = {f"results-{name}": name for name in RESULT_CONTENT_TYPES} | {"json": "json"}
SHEET_FORMATS = {f"rounds-{name}": name for name in WRITERS}
RESULT_FORMATS |= SHEET_FORMATS
BALLOT_FORMATS = {name: each for each in writable_formats() for name in (each.name, each.extension)}
BALLOT_FORMATS |= dict.fromkeys(ORDINAL_TYPES, BALLOT_FORMATS["preflib"])

# Reading takes several times the memory that streaming does, so large polls are read one at a time.
MANY_BALLOTS = 100_000
_reading = threading.Lock()


def export(
    poll: Poll, format: str, reader: Visitor, *, on_team: bool, has_voted: bool = False, question: int | None = None
) -> StreamingHttpResponse:
    """`question` picks one, from 1. Every refusal comes before the first byte."""
    if format not in RESULT_FORMATS and format not in BALLOT_FORMATS:
        names = ", ".join([*BALLOT_FORMATS, *RESULT_FORMATS])
        raise Missing("unknown_format", _("There is no such format. The formats are %s.") % names)
    require_visible_results(poll, on_team=on_team, has_voted=has_voted)
    try:
        if format in RESULT_FORMATS:
            document = results_of(poll, on_team=on_team, has_voted=has_voted)
            document["questions"] = _chosen(document["questions"], question)
            extension = RESULT_FORMATS[format]
            if format in SHEET_FORMATS:
                name, pieces = (
                    "rounds",
                    write_rows(list(count_sheet(Report(document, currency=poll.currency))), extension),
                )
            else:
                name, pieces = "results", write_results(document, extension, poll.currency)
            return _download(poll, pieces, f"{name}.{extension}", RESULT_CONTENT_TYPES[extension])
        if not (on_team and isinstance(reader, User)):
            raise Forbidden("ballots_for_team", _("This poll’s ballots are for its organisers and observers only."))
        return _ballots(poll, format, reader, question)
    except FileError as error:
        raise Conflict("cannot_hold", str(error)) from None
    except StillSealedError:
        raise Conflict("not_final", _("The count has not finished. Try again in a moment.")) from None


def _ballots(poll: Poll, format: str, reader: User, question: int | None) -> StreamingHttpResponse:
    chosen = BALLOT_FORMATS[format]
    with _reading if poll.box.ballots >= MANY_BALLOTS else nullcontext():
        election = _with_descriptions(poll, without_excluded(read_election(poll.box)))
        election = replace(election, questions=_chosen(list(election.questions), question))
        if poll.box.secret:
            election = _unlinked(election)
        pieces = write(election, chosen.name)
    if format in ORDINAL_TYPES:
        check_type(election.questions[0].profile, format)
    log(poll, reader, "exported", format=chosen.title)
    name = f"ballots{f'-{question}' if question else ''}.{format if format in ORDINAL_TYPES else chosen.extension}"
    return _download(poll, pieces, name, chosen.content_type)


def _with_descriptions(poll: Poll, election: Election) -> Election:
    """The ballot box does not hold them."""
    described = zip(election.questions, poll.questions.values_list("description", flat=True), strict=False)
    return replace(election, questions=[replace(question, description=text) for question, text in described])


def _unlinked(election: Election) -> Election:
    """Each question is merged alone, as in the record: one voter's answers together could single them out."""
    questions = [replace(question, profile=commonest_first(question.profile)) for question in election.questions]
    return Election(questions, aligned=len(questions) == 1)


def _chosen(questions: list, number: int | None) -> list:
    if number is not None and not 1 <= number <= len(questions):
        raise Missing("unknown_question", _("The poll has no such question."))
    return questions if number is None else [questions[number - 1]]


def _download(poll: Poll, pieces: Iterator[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    parts = [slugify(poll.title, allow_unicode=True)[:60], "simulated" if poll.simulated else "", name]
    disposition = content_disposition_header(True, "-".join(filter(None, parts)))
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return StreamingHttpResponse(pieces, content_type=content_type, headers=headers)
