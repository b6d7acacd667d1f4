"""A Refusal that a page does not handle itself becomes a page that gives the reason."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from polls.refusals import as_refusal
from polls.roll.guessing import throttled


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = as_refusal(error)
        if refusal is None:
            return None
        refusal = throttled(refusal, request.META["REMOTE_ADDR"])
        # A browser answers 401 with a password dialogue or an error of its own.
        return render(
            request, "refusal.html", {"refusal": refusal}, status=403 if refusal.status == 401 else refusal.status
        )
