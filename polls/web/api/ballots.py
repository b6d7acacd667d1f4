"""Casting a ballot."""

from collections.abc import Mapping

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import PublicView, endpoint
from accounts.authentication import credential_in
from accounts.refusals import Invalid
from polls.core.voting import cast_by_link
from polls.web.api.base import VOTER_OR_NOBODY
from tallying.box import Stored


class AnswerSerializer(serializers.Serializer):
    """As the question or the crowd task asks. An empty `ranking`, `points` or `ratings` abstains."""

    ranking = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="Tiers of option keys, best first. An approval is one tier.",
    )
    no_opinion = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Beside `ranking`, where the question allows it: options that this ballot compares with no other.",
    )
    points = serializers.DictField(child=serializers.IntegerField(), required=False)
    ratings = serializers.DictField(child=serializers.IntegerField(), required=False)
    options_shown = serializers.IntegerField(
        required=False,
        help_text="How many options the question had, withdrawn ones too, when the voter saw it. The ballot says "
        "nothing of those added since. By default, all.",
    )
    best = serializers.CharField(required=False, help_text="With `worst`, in a crowd task of the style `best-worst`.")
    worst = serializers.CharField(required=False)
    both_bad = serializers.BooleanField(required=False, help_text="In a crowd task of two items. It counts as a tie.")


class BallotSerializer(serializers.Serializer):
    answers = AnswerSerializer(many=True, help_text="One for each question, or each criterion of a task, in order.")
    receipt = serializers.CharField(
        required=False,
        help_text="At least 128 random bits, as 22 to 200 characters. Make it before posting, so that a retry is safe.",
    )
    assignment = serializers.CharField(required=False, help_text="In a crowd job, the task that this answers.")
    reason = serializers.CharField(required=False, help_text="In a crowd job that asks why.")


class ReceiptSerializer(serializers.Serializer):
    receipt = serializers.CharField(help_text="The voter's secret. Send it again to change the ballot.")
    tracker = serializers.CharField(help_text="Stands for this ballot in the published record.")


class Ballots(PublicView):
    # The serializers above only describe the body: `answers` checks it, for the pages too, at a fraction of the cost.
    max_body_bytes = 1 << 20

    @endpoint(
        {200: ReceiptSerializer, 201: ReceiptSerializer},
        errors=(401, 403, 404, 409),
        request=BallotSerializer,
        auth=VOTER_OR_NOBODY,
    )
    def post(self, request: Request, poll_id: str) -> Response:
        """Casts a ballot: 201 for a new one, 200 for a retry or a change. It is on disk before the answer is sent."""
        if not isinstance(request.data, Mapping):
            raise Invalid("invalid", _("The body must be a JSON object with “answers”."))
        cast = cast_by_link(poll_id, request.data, credential_in(request, "Voter"))
        return Response({"receipt": cast.receipt, "tracker": cast.tracker}, 201 if cast.stored is Stored.NEW else 200)


urlpatterns = [path("polls/<slug:poll_id>/ballots/", Ballots.as_view(), name="ballots")]
