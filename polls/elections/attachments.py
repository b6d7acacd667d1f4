"""An election's files as answers, the same from the pages and the API."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from polls.core.codes import personal_link
from polls.elections.roll.voters import Handout
from polls.models import Poll
from polls.models.record import Record
from tallying.formats.sheets import write_rows
from tallying.report import Report
from tallying.report.count_sheet import count_sheet
from workqueue.pieces import read_in_pieces


def record_download(record: Record) -> StreamingHttpResponse:
    headers = _headers(f"record-{record.sha256[:8]}.json")
    return StreamingHttpResponse(record.pieces(), content_type="application/json", headers=headers)


def sheet_download(record: Record) -> HttpResponse:
    return _csv(list(count_sheet(Report(record.summary["result"]))), f"rounds-edition-{record.edition}.csv")


def codes_download(handouts: Sequence[Handout]) -> HttpResponse:
    rows = [
        (voter.number, voter.email, voter.name, code, personal_link(code), voter.member_number, voter.weight)
        for voter, code in handouts
    ]
    return _csv([("number", "email", "name", "code", "link", "member_number", "weight"), *rows], "personal-links.csv")


def roll_download(poll: Poll) -> HttpResponse:
    """For checking a roll against the membership list, which nobody can do page by page."""
    columns: tuple[str, ...] = ("number", "email", "name", "weight", "voted", "revoked", "handed_out", "member_number")
    columns += ("district",) * poll.voters.exclude(district="").exists()
    stored = read_in_pieces(poll.voters.all(), "number", *columns)
    rows = ((*row[:4], *map(int, row[4:7]), *row[7:]) for row in stored)
    return _csv(chain([columns], rows), "roll.csv")


def _csv(rows: Iterable[Sequence[Any]], name: str) -> HttpResponse:
    file = b"".join(write_rows(rows, "csv"))
    return HttpResponse(file, content_type="text/csv; charset=utf-8", headers=_headers(name))


def _headers(name: str) -> dict[str, str | None]:
    return {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
