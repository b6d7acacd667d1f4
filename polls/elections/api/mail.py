"""Turnout, and mail to voters."""

from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.api.base import ErrorSerializer, StrictSerializer, endpoint, user_of, valid_data
from accounts.models import Role
from polls.core.access import managed_poll
from polls.core.roll import turnout
from polls.elections.mail.progress import mail_progress
from polls.elections.mail.queueing import send_mail
from polls.elections.mail.samples import PURPOSES, send_sample
from polls.models.roll import Purpose


class TurnoutSerializer(serializers.Serializer):
    voters = serializers.IntegerField()
    eligible = serializers.IntegerField(help_text="The turnout’s base: `voters`, less the revoked who did not vote.")
    voted = serializers.IntegerField()
    handed_out = serializers.IntegerField(help_text="Voters whose code an organiser has seen.")
    revoked = serializers.IntegerField()


class MailCountsSerializer(serializers.Serializer):
    waiting = serializers.IntegerField()
    sent = serializers.IntegerField(help_text="Accepted by the mail server.")
    failed = serializers.IntegerField()
    cancelled = serializers.IntegerField(help_text="No longer needed when its turn came.")


class MailProgressSerializer(serializers.Serializer):
    mail_server = serializers.BooleanField(help_text="Whether one is set.")
    waiting = ErrorSerializer(
        allow_null=True,
        help_text="Why mail waits: sending, retrying, limit, no_worker, no_url, mail_server or no_mail_server.",
    )
    invitation = MailCountsSerializer()
    reminder = MailCountsSerializer()
    result = MailCountsSerializer()


class MailingSerializer(StrictSerializer):
    purpose = serializers.ChoiceField(Purpose.values)


class SampleSerializer(StrictSerializer):
    purpose = serializers.ChoiceField([purpose.value for purpose in PURPOSES], default=Purpose.INVITATION.value)


class QueuedSerializer(MailProgressSerializer):
    queued = serializers.IntegerField()


class Turnout(APIView):
    @endpoint({200: TurnoutSerializer}, errors=(401, 404))
    def get(self, request: Request, poll_id: str) -> Response:
        """How many are on the roll, and how many of them have voted."""
        return Response(turnout(managed_poll(request.user, poll_id, Role.OBSERVER))._asdict())


class Mailings(APIView):
    @endpoint({200: MailProgressSerializer}, errors=(401, 404))
    def get(self, request: Request, poll_id: str) -> Response:
        """How far the mail has got, and why any of it waits."""
        return Response(mail_progress(managed_poll(request.user, poll_id, Role.OBSERVER)))

    @endpoint({202: QueuedSerializer}, errors=(401, 403, 404, 409), request=MailingSerializer)
    def post(self, request: Request, poll_id: str) -> Response:
        """Queues reminders for those who have not voted, or invitations or the result for those who lack them."""
        poll = managed_poll(request.user, poll_id)
        queued = send_mail(poll, user_of(request), valid_data(MailingSerializer, request)["purpose"])
        return Response(mail_progress(poll) | {"queued": queued}, 202)


class SampleMailing(APIView):
    @endpoint({202: SampleSerializer}, errors=(401, 403, 404, 409), request=SampleSerializer)
    def post(self, request: Request, poll_id: str) -> Response:
        """Mails you the invitation or the reminder as voters will get it, with a link that opens no ballot."""
        poll, fields = managed_poll(request.user, poll_id), valid_data(SampleSerializer, request)
        send_sample(poll, user_of(request), fields["purpose"])
        return Response(fields, 202)


urlpatterns = [
    path("polls/<slug:poll_id>/turnout/", Turnout.as_view(), name="turnout"),
    path("polls/<slug:poll_id>/mail/", Mailings.as_view(), name="mail"),
    path("polls/<slug:poll_id>/mail/test/", SampleMailing.as_view(), name="test_mail"),
]
