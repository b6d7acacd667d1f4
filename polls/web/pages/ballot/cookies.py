"""What a voter's browser remembers of a poll."""

import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from polls.core.access import is_on_team
from polls.core.receipts import RECEIPT
from polls.core.voting import has_voted
from polls.models import Access, Poll, Visibility
from polls.web.renderings import VOTED_COOKIE

RECEIPT_KEPT = timedelta(days=400)  # the longest that browsers allow
MARK_SECONDS = 3600
# All who vote within one step get the same mark, so that one answer can serve them all.
MARK_STEP_SECONDS = 300


def browser_has_voted(request: HttpRequest, poll: Poll) -> bool:
    """Browsers send these cookies only to addresses below the ballot page's."""
    return is_marked(request, poll) or (poll.access == Access.LINK and has_voted(poll, None, kept_receipt(request)))


def kept_receipt(request: HttpRequest) -> str:
    receipt = request.COOKIES.get("receipt", "")
    return receipt if RECEIPT.fullmatch(receipt) else ""


def keep_receipt(response: HttpResponse, poll: Poll, receipt: str) -> None:
    """Gives a link poll one ballot per browser. It is set with the blank ballot, so that two tabs share it."""
    response.set_cookie("receipt", receipt, max_age=RECEIPT_KEPT, **_scope(poll))


def mark_as_voted(response: HttpResponse, poll: Poll) -> None:
    """Lets a voter see the results. The computer may be shared, so this names no voter and no ballot."""
    since = int(time.time()) // MARK_STEP_SECONDS * MARK_STEP_SECONDS
    response.set_cookie(VOTED_COOKIE, _signer(poll).sign(str(since)), **_scope(poll))


def is_marked(request: HttpRequest, poll: Poll) -> bool:
    try:
        since = int(_signer(poll).unsign(request.COOKIES.get(VOTED_COOKIE, "")))
    except BadSignature:
        return False
    return time.time() - since <= MARK_SECONDS


def _signer(poll: Poll) -> Signer:
    return Signer(salt=f"voted in {poll.pk}")


def _scope(poll: Poll) -> dict[str, Any]:
    path = reverse("vote", args=[poll.pk])
    return {"path": path, "httponly": True, "samesite": "Lax", "secure": settings.SESSION_COOKIE_SECURE}


def standing_of(request: HttpRequest, poll: Poll) -> dict[str, bool]:
    """Who is reading, as `require_visible_results` wants to know it."""
    voted = poll.results == Visibility.AFTER_VOTE and browser_has_voted(request, poll)
    return {"on_team": is_on_team(request.user, poll.pk), "has_voted": voted}
