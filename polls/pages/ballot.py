"""The ballot page."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from polls.access import linked_poll


def vote(request: HttpRequest, poll_id: str) -> HttpResponse:
    return HttpResponse(linked_poll(poll_id).title, content_type="text/plain")


urlpatterns = [path("p/<slug:poll_id>/", vote, name="vote")]
