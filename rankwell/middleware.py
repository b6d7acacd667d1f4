"""Headers that every response gets."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'"


def content_security_policy(get_response: View) -> View:
    """Nothing loads from another host, and no inline script or style runs. Framing follows X-Frame-Options."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        framing = "; frame-ancestors 'none'" if "X-Frame-Options" in response else ""
        response.setdefault("Content-Security-Policy", POLICY + framing)
        return response

    return middleware
