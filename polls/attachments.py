"""An election's files as answers, the same from the pages and the API."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from polls.models import Poll
from polls.models.record import Record
from polls.roll.handouts import Handout
from tallying.formats.sheets import write_rows


def record_download(record: Record) -> StreamingHttpResponse:
    headers = _headers(f"record-{record.sha256[:8]}.json")
    return StreamingHttpResponse(record.pieces(), content_type="application/json", headers=headers)


def codes_download(handouts: Sequence[Handout]) -> HttpResponse:
    rows = [(each.voter.number, each.voter.email, each.voter.name, each.code, each.link) for each in handouts]
    return _csv([("number", "email", "name", "code", "link"), *rows], "personal-links.csv")


def roll_download(poll: Poll) -> HttpResponse:
    """For checking a roll against the membership list, which nobody can do page by page."""
    columns = ("number", "email", "name", "weight", "voted", "revoked", "handed_out")
    rows = [(*row[:4], *map(int, row[4:])) for row in poll.voters.values_list(*columns)]
    return _csv([columns, *rows], "roll.csv")


def _csv(rows: Sequence[Sequence[Any]], name: str) -> HttpResponse:
    file = b"".join(write_rows(rows, "csv"))
    return HttpResponse(file, content_type="text/csv; charset=utf-8", headers=_headers(name))


def _headers(name: str) -> dict[str, str | None]:
    return {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
