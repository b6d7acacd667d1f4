"""The results page."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path

from polls.access import is_on_team, linked_poll
from polls.results import results_of


def results(request: HttpRequest, poll_id: str) -> HttpResponse:
    return JsonResponse(results_of(linked_poll(poll_id), on_team=is_on_team(request.user, poll_id)))


urlpatterns = [path("p/<slug:poll_id>/results/", results, name="results")]
