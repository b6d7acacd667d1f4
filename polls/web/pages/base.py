"""What the pages share."""

import hashlib
from collections.abc import Callable, Set
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from django.contrib.messages import get_messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language

from polls.core.languages import PARAMETER
from polls.models import Poll
from polls.web.renderings import PUBLIC_VERSION, kept_response


def version_of(*shown: object, public: bool = False) -> str:
    """The ETag of a live page, from whatever changes when the page does."""
    digest = hashlib.sha256(repr((get_language(), *shown)).encode()).hexdigest()[:24]
    return f'{PUBLIC_VERSION}{digest}"' if public else f'"{digest}"'


def fields_of(poll: Poll) -> list[Any]:
    return [getattr(poll, field.attname) for field in Poll._meta.concrete_fields]


def is_personal(request: HttpRequest, parameters: Set[str]) -> bool:
    """Whether the page would hold a message for this reader, or repeat an address that may have their code in it."""
    has_messages = len(get_messages(request)) > 0
    return request.method == "POST" or has_messages or not request.GET.keys() <= {*parameters, PARAMETER}


def public_page(request: HttpRequest, page: Callable[[HttpRequest], HttpResponse], *shown: object) -> HttpResponse:
    """Renders the page once for each address, language and change of what is `shown`.

    `page` gets the request without user, cookies, session or messages, so that no template can put them in it.
    """

    def render() -> bytes:
        blank: Any = HttpRequest()
        blank.method, blank.path, blank.GET = "GET", request.path, request.GET
        blank.resolver_match, blank.embedded = request.resolver_match, is_embedded(request)
        return page(blank).content

    key = version_of(request.path, request.META.get("QUERY_STRING"), *shown)
    # A language in the address may yet be written into the page's links.
    return kept_response(request, key, render, pack=PARAMETER not in request.GET)


def is_embedded(request: object) -> bool:
    """Whether the page is for a frame on another site."""
    return getattr(request, "embedded", False)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
