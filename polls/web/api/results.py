"""Reading results, and the methods that produce them."""

from django.http import HttpResponseBase
from django.urls import path
from django.utils.cache import get_conditional_response
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.api.base import PublicView, endpoint
from accounts.authentication import credential_in
from polls.core.access import is_on_team, linked_poll, require_visible_results
from polls.core.results import results_of
from polls.core.voting import has_voted
from polls.models import Poll, Visibility
from polls.web.api.base import ANYBODY
from polls.web.api.result_document import ResultDocumentSerializer
from polls.web.pages.base import fields_of, version_of
from polls.web.renderings import SAME_FOR_ALL, kept_response
from tallying.engine.registry import all_methods
from tallying.engine.rulebooks import RULEBOOKS
from tallying.recount.results import document_version

RECEIPT_HEADER = OpenApiParameter(
    "Receipt", str, OpenApiParameter.HEADER, description="Your receipt, where a link poll shows results after voting."
)


class MethodSettingSerializer(serializers.Serializer):
    name = serializers.CharField()
    help = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField())


class RulebookSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    used_by = serializers.CharField()
    for_voters = serializers.CharField(help_text="How the ballot says that it will be counted.")
    ballot = serializers.DictField(help_text="The fields of a question that it sets.")
    method = serializers.CharField()
    settings = serializers.DictField()


class MethodSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField()
    shapes = serializers.ListField(child=serializers.CharField())
    max_options = serializers.IntegerField()
    settings = MethodSettingSerializer(many=True)


def standing_of(request: Request, poll: Poll) -> dict[str, bool]:
    """Who is asking, as `require_visible_results` wants to know it."""
    asked = poll.results == Visibility.AFTER_VOTE
    voted = asked and has_voted(poll, credential_in(request, "Voter"), request.headers.get("Receipt"))
    return {"on_team": is_on_team(request.user, poll.pk), "has_voted": voted}


class Results(APIView):
    permission_classes = ()

    @endpoint(
        {200: ResultDocumentSerializer, 304: None}, errors=(401, 403, 404), parameters=[RECEIPT_HEADER], auth=ANYBODY
    )
    def get(self, request: Request, poll_id: str) -> HttpResponseBase:
        """The stored results. Send the ETag back in If-None-Match to get 304 while nothing has changed."""
        request.META[SAME_FOR_ALL] = True  # it reads no cookie
        poll = linked_poll(poll_id)
        standing = standing_of(request, poll)
        require_visible_results(poll, **standing)
        counted, renderer = document_version(poll.box), request.accepted_renderer

        def render() -> bytes:
            return bytes(renderer.render(results_of(poll, **standing), request.accepted_media_type))

        etag = f'"{counted}-{poll.box.revision}-{standing["on_team"]:d}"'
        key = version_of(counted, standing["on_team"], fields_of(poll), request.accepted_media_type)
        response = get_conditional_response(request, etag) or kept_response(request, key, render, renderer.media_type)
        response["ETag"], response["Cache-Control"] = etag, "private, no-cache"
        return response


class Methods(PublicView):
    @extend_schema(responses=MethodSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The counting methods, with the ballots that each takes and its settings."""
        return Response(MethodSerializer(all_methods(), many=True).data)


class Rulebooks(PublicView):
    @extend_schema(responses=RulebookSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The rulebooks that a question may name."""
        return Response(RulebookSerializer(list(RULEBOOKS.values()), many=True).data)


urlpatterns = [
    path("polls/<slug:poll_id>/results/", Results.as_view(), name="results"),
    path("methods/", Methods.as_view(), name="methods"),
    path("rulebooks/", Rulebooks.as_view(), name="rulebooks"),
]
