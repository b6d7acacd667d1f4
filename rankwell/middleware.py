"""What every request passes through."""

import re
import time
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from ipaddress import ip_address, ip_network
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.gzip import GZipMiddleware
from django.utils.translation import gettext as _

View = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'"
# Every phone in a hall asks for these again and again.
WATCHED_PATH = re.compile(r"/(p|api/v1/polls)/[^/]+/(embed/)?(results|room)/")


def content_security_policy(get_response: View) -> View:
    """Nothing loads from another host, and no inline script or style runs.

    Framing follows X-Frame-Options. A view that is exempt from it may name its own `frame-ancestors`.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        framing = "; frame-ancestors 'none'" if "X-Frame-Options" in response else ""
        own = response.get("Content-Security-Policy", "")
        response["Content-Security-Policy"] = POLICY + (f"; {own}" if own else framing)
        return response

    return middleware


class Compression(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        """Not of media, which is compressed already, and whose ranges count the bytes as they are."""
        return response if "Accept-Ranges" in response else super().process_response(request, response)


def real_client(get_response: View) -> View:
    """Believes forwarded headers from the configured proxies only, and hides them from everything further in."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META["wsgi.url_scheme"] = scheme_of(request.META)
        request.META.pop("HTTP_X_FORWARDED_PROTO", None)
        hops = request.META.pop("HTTP_X_FORWARDED_FOR", "").split(",")
        # Each proxy appends whom it heard from; whatever stands further left, the client may have made up.
        while hops and _is_proxy(request.META["REMOTE_ADDR"]):
            try:
                request.META["REMOTE_ADDR"] = str(ip_address(hops.pop().strip()))
            except ValueError:
                break
        return get_response(request)

    return middleware


def scheme_of(environ: dict[str, Any]) -> str:
    """The one that the client used."""
    forwarded = environ.get("HTTP_X_FORWARDED_PROTO", "").partition(",")[0].strip()
    is_believed = forwarded in ("http", "https") and _is_proxy(environ["REMOTE_ADDR"])
    return str(forwarded if is_believed else environ["wsgi.url_scheme"])


def _is_proxy(address: str) -> bool:
    return any(_lies_in(address, proxy) for proxy in settings.TRUSTED_PROXIES)


@lru_cache(maxsize=1024)
def _lies_in(address: str, network: str) -> bool:
    return ip_address(address) in ip_network(network.strip(), strict=False)


def limit_requests(get_response: View) -> View:
    """Counted in this process's memory, so that the limit costs a voter nothing and needs no Redis.

    Watching has an allowance of its own, so that those who have voted cannot use up the one of those who have not.
    """
    by_minute: dict[int, Counter[tuple[str, bool]]] = {}

    def middleware(request: HttpRequest) -> HttpResponse:
        minute, second = divmod(int(time.time()), 60)
        if minute not in by_minute:
            by_minute.clear()
        requests = by_minute.setdefault(minute, Counter())
        allowance = (request.META["REMOTE_ADDR"], bool(WATCHED_PATH.fullmatch(request.path)))
        requests[allowance] += 1
        if requests[allowance] <= settings.REQUESTS_PER_MINUTE:
            return get_response(request)
        refusal = {"code": "too_fast", "detail": _("Too many requests from your address. Try again in a minute.")}
        return JsonResponse(refusal, status=429, headers={"Retry-After": str(60 - second)})

    return middleware
