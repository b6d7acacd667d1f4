"""The roll: adding, listing, correcting, revoking and removing voters."""

from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.api.base import ListView, StrictSerializer, endpoint, user_of, valid_data
from accounts.models import Role
from accounts.refusals import Invalid
from polls.core.access import managed_poll
from polls.elections.attachments import codes_download, roll_download
from polls.elections.roll import corrections, handouts, voters
from polls.elections.roll.reading import ParsedRoll, read_listed, read_pasted, read_upload
from polls.elections.roll.rules import MAX_NUMBER, MAX_VOTERS, require_roll
from polls.elections.roll.voters import MAX_CODES
from polls.models import Poll
from polls.models.roll import Purpose, Status
from polls.web.api.base import BoundedJSONParser, ErrorsAsJson
from polls.web.api.polls import action

ONLY = OpenApiParameter("only", str, enum=list(voters.FILTERS))
SEARCH = OpenApiParameter(
    "search", str, description="Part of an address or a name, a member number, or a number on the roll."
)


class NewVoterSerializer(StrictSerializer):
    email = serializers.CharField(required=False, allow_blank=True, help_text="Without one, the voter needs a code.")
    name = serializers.CharField(required=False, allow_blank=True, max_length=200)
    member_number = serializers.CharField(required=False, allow_blank=True, help_text="The organisation’s own.")
    weight = serializers.FloatField(required=False, help_text="1 by default. A secret poll refuses any other.")
    district = serializers.CharField(
        required=False, allow_blank=True, help_text="Whose pots they answer in a budget vote."
    )
    second_fact = serializers.CharField(
        required=False, write_only=True, help_text="Where `access` is `number`: the postcode, date of birth or PIN."
    )


@extend_schema_field(NewVoterSerializer(many=True))
class VotersField(serializers.ListField):
    """`read_listed` checks each voter, at a fraction of a serializer's cost."""


class AdditionSerializer(StrictSerializer):
    """Give one of `voters`, `text`, `file` and `codes`."""

    voters = VotersField(required=False, max_length=MAX_VOTERS)
    text = serializers.CharField(required=False, trim_whitespace=False, help_text="A pasted list or table.")
    file = serializers.FileField(required=False, help_text="CSV, xlsx or ods, in a multipart request.")
    columns = serializers.CharField(
        required=False, help_text="For `text` or `file`: roles and headings, such as `email:Contact,weight:Shares`."
    )
    codes = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_CODES,
        help_text="How many voters to add without an address or a name.",
    )
    preview = serializers.BooleanField(default=False, help_text="Say what would be added, and add nobody.")


class FaultSerializer(serializers.Serializer):
    line = serializers.IntegerField(help_text="From 1: the line of the file, or the place in `voters`.")
    text = serializers.CharField()
    reason = serializers.CharField()
    message = serializers.DictField(help_text="The reason as `code` and `params`.")


class HandoutSerializer(serializers.Serializer):
    number = serializers.IntegerField(source="voter.number")
    name = serializers.CharField(source="voter.name")
    member_number = serializers.CharField(source="voter.member_number")
    weight = serializers.FloatField(source="voter.weight")
    code = serializers.CharField(help_text="Shown this once.")
    link = serializers.CharField()


class SlipsSerializer(serializers.Serializer):
    slips = HandoutSerializer(many=True)


class RangeSerializer(StrictSerializer):
    """Give both numbers, or neither."""

    first = serializers.IntegerField(required=False, min_value=1, max_value=MAX_NUMBER)
    last = serializers.IntegerField(required=False, min_value=1, max_value=MAX_NUMBER)


class AddedSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    codes = serializers.ListField(child=serializers.CharField(), help_text="Shown this once, in the order of the roll.")
    slips = HandoutSerializer(many=True, help_text="Whose each code is: one for each new voter without an address.")
    duplicates = FaultSerializer(many=True)
    bad = FaultSerializer(many=True)
    account = serializers.ListField(child=serializers.CharField(), help_text="Which columns were read as what.")
    messages = serializers.ListField(child=serializers.DictField(), help_text="The account as `code` and `params`.")


class VoterMailSerializer(serializers.Serializer):
    purpose = serializers.ChoiceField(Purpose.values)
    status = serializers.ChoiceField(Status.values, help_text="“sent” means that the mail server accepted it.")
    error = serializers.CharField()
    sent_at = serializers.DateTimeField(allow_null=True)


class VoterSerializer(NewVoterSerializer):
    number = serializers.IntegerField()
    voted = serializers.BooleanField()
    revoked = serializers.BooleanField()
    handed_out = serializers.BooleanField(help_text="An organiser has seen a code of theirs.")
    joined = serializers.BooleanField(help_text="They put themselves on the roll, by their address or a sign-on.")
    mails = VoterMailSerializer(many=True)


class Voters(ListView):
    serializer_class = VoterSerializer
    parser_classes = (BoundedJSONParser, MultiPartParser)

    @endpoint(
        {200: VoterSerializer(many=True)},
        errors=(401, 404),
        operation_id="polls_voters_list",
        parameters=[SEARCH, ONLY],
    )
    def get(self, request: Request, poll_id: str) -> Response:
        """The roll: who has voted, and what became of each address's mail."""
        poll, query = managed_poll(request.user, poll_id, Role.OBSERVER), request.query_params
        return self.paged(voters.find_voters(poll, query.get("search", ""), query.get("only", "")))

    @endpoint({200: AddedSerializer, 201: AddedSerializer}, errors=(401, 403, 404, 409), request=AdditionSerializer)
    def post(self, request: Request, poll_id: str) -> Response:
        """Adds voters, and reports each line that added nobody.

        Those with an address are invited as soon as the poll is open. The answer has a code for each of the others.
        """
        poll, given = managed_poll(request.user, poll_id), valid_data(AdditionSerializer, request)
        if len(given.keys() - {"preview", "columns"}) != 1 or (given["preview"] and "codes" in given):
            raise Invalid("invalid", _("Give one of “voters”, “text”, “file” and “codes”. Codes have no preview."))
        if "codes" in given:
            slips = handouts.make_codes(poll, user_of(request), given["codes"])
            return _added(voters.Preview([], []), slips, 201, added=len(slips))
        if given["preview"]:
            return _added(voters.preview_voters(poll, _parsed(poll, given)), [], 200)
        added = voters.add_voters(poll, user_of(request), _parsed(poll, given), with_slips=True)
        return _added(added, added.slips, 201)

    @endpoint({204: None}, errors=(401, 403, 404, 409), operation_id="polls_voters_clear")
    def delete(self, request: Request, poll_id: str) -> Response:
        """Empties the roll of a draft."""
        voters.clear_roll(managed_poll(request.user, poll_id), user_of(request))
        return Response(status=204)


class OneVoter(APIView):
    @endpoint({200: VoterSerializer}, errors=(401, 404))
    def get(self, request: Request, poll_id: str, number: int) -> Response:
        """One row of the roll."""
        poll = managed_poll(request.user, poll_id, Role.OBSERVER)
        return Response(VoterSerializer(voters.numbered_voter(poll, number)).data)

    @endpoint({200: VoterSerializer}, errors=(401, 403, 404, 409), request=NewVoterSerializer)
    def patch(self, request: Request, poll_id: str, number: int) -> Response:
        """Corrects a voter. A new address ends their links and is invited. A weight is fixed once they vote."""
        poll, given = managed_poll(request.user, poll_id), valid_data(NewVoterSerializer, request)
        return Response(VoterSerializer(corrections.correct_voter(poll, user_of(request), number, given)).data)

    @endpoint({204: None}, errors=(401, 403, 404, 409))
    def delete(self, request: Request, poll_id: str, number: int) -> Response:
        """Takes a voter off the roll of a draft."""
        voters.remove_voter(managed_poll(request.user, poll_id), user_of(request), number)
        return Response(status=204)


class NewCode(APIView):
    @endpoint({201: HandoutSerializer}, errors=(401, 403, 404, 409), request=None)
    def post(self, request: Request, poll_id: str, number: int) -> Response:
        """Ends a voter's links and codes, and shows a new one. This is logged, and grants no second vote."""
        handout = handouts.replace_code(managed_poll(request.user, poll_id), user_of(request), number)
        return Response(HandoutSerializer(handout).data, 201, headers={"Cache-Control": "no-store"})


class Slips(APIView):
    @endpoint({201: SlipsSerializer}, errors=(401, 403, 404, 409), request=RangeSerializer)
    def post(self, request: Request, poll_id: str) -> Response:
        """Codes for voters without an address who lack one; or, ending their old codes, for those in a range."""
        poll, given = managed_poll(request.user, poll_id), valid_data(RangeSerializer, request)
        if len(given) == 1:
            raise Invalid("invalid", _("Give the numbers of the first and the last voter."))
        actor = user_of(request)
        slips = handouts.replace_slips(poll, actor, **given) if given else handouts.make_slips(poll, actor)
        return Response(SlipsSerializer({"slips": slips}).data, 201, headers={"Cache-Control": "no-store"})


class Links(APIView):
    content_negotiation_class = ErrorsAsJson

    @endpoint({(200, "text/csv"): OpenApiTypes.BINARY}, errors=(401, 403, 404, 409), request=None)
    def post(self, request: Request, poll_id: str) -> HttpResponseBase:
        """Where no mail server is set: a new link for each address that has not voted. This is logged."""
        return codes_download(handouts.download_links(managed_poll(request.user, poll_id), user_of(request)))


class RollFile(APIView):
    content_negotiation_class = ErrorsAsJson

    @endpoint({(200, "text/csv"): OpenApiTypes.BINARY}, errors=(401, 404, 409))
    def get(self, request: Request, poll_id: str) -> HttpResponseBase:
        """The whole roll as CSV, with who has voted. It holds no code."""
        poll = managed_poll(request.user, poll_id, Role.OBSERVER)
        require_roll(poll)
        return roll_download(poll)


def _parsed(poll: Poll, given: dict[str, Any]) -> ParsedRoll:
    if "voters" in given:
        return read_listed(given["voters"])
    columns, fact = given.get("columns", ""), poll.second_fact
    return read_upload(given["file"], columns, fact) if "file" in given else read_pasted(given["text"], columns, fact)


def _added(preview: voters.Preview, slips: list[voters.Handout], status: int, **others: Any) -> Response:
    faults = {name: [fault._asdict() for fault in getattr(preview, name)] for name in ("duplicates", "bad")}
    made = {"codes": [slip.code for slip in slips], "slips": HandoutSerializer(slips, many=True).data}
    body = {"added": len(preview.new), "account": list(map(str, preview.account))} | made | faults | others
    body["messages"] = [each.to_json() for each in preview.account]
    return Response(body, status, headers={"Cache-Control": "no-store"})


REVOKING = "Ends all of a voter's links and codes. A ballot that they have cast stays in the count."
RESTORING = "Lets a revoked voter vote again, and invites them. Their earlier links and codes stay dead."
INVITING = "Mails one voter a new link. A revoked voter is refused."

urlpatterns = [
    path("polls/<slug:poll_id>/voters/", Voters.as_view(), name="voters"),
    path("polls/<slug:poll_id>/voters/links/", Links.as_view(), name="voter_links"),
    path("polls/<slug:poll_id>/voters/slips/", Slips.as_view(), name="voter_slips"),
    path("polls/<slug:poll_id>/voters/file/", RollFile.as_view(), name="roll_file"),
    path("polls/<slug:poll_id>/voters/<int:number>/", OneVoter.as_view(), name="voter"),
    action("voters/<int:number>/revoke", voters.revoke_voter, REVOKING, 204, "revoke_voter"),
    action("voters/<int:number>/restore", corrections.restore_voter, RESTORING, 204, "restore_voter"),
    action("voters/<int:number>/invite", handouts.mail_new_link, INVITING, 202, "invite_voter"),
    path("polls/<slug:poll_id>/voters/<int:number>/code/", NewCode.as_view(), name="voter_code"),
]
