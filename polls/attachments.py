"""An election's files as answers, the same from the pages and the API."""

from collections.abc import Sequence

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from polls.models import Poll
from polls.models.record import Record
from polls.roll.handouts import Handout
from tallying.formats.sheets import write_rows


def record_download(record: Record) -> HttpResponse:
    return _attachment(record.file, "application/json", f"record-{record.sha256[:8]}.json")


def codes_download(handouts: Sequence[Handout]) -> HttpResponse:
    rows = [(each.voter.number, each.voter.email, each.voter.name, each.code, each.link) for each in handouts]
    file = b"".join(write_rows([("number", "email", "name", "code", "link"), *rows], "csv"))
    return _attachment(file, "text/csv; charset=utf-8", "personal-links.csv")


def roll_download(poll: Poll) -> HttpResponse:
    """For checking a roll against the membership list, which nobody can do page by page."""
    columns = ("number", "email", "name", "weight", "voted", "revoked", "handed_out")
    rows = [(*row[:4], *map(int, row[4:])) for row in poll.voters.values_list(*columns)]
    return _attachment(b"".join(write_rows([columns, *rows], "csv")), "text/csv; charset=utf-8", "roll.csv")


def _attachment(file: bytes, content_type: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
    return HttpResponse(file, content_type=content_type, headers=headers)
