"""What the endpoints share."""

import json
from collections.abc import Mapping
from typing import IO, Any, cast

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from accounts.models import User
from polls.refusals import TooLarge

VOTER_OR_NOBODY: list[Any] = [{"voter": []}, {}]
ANYBODY: list[Any] = [{"organiser": []}, *VOTER_OR_NOBODY]


class BoundedJSONParser(BaseParser):
    """DRF's own parser reads a body of any size. A view can lower the limit with `max_body_bytes`."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        limit = getattr(parser_context["view"], "max_body_bytes", settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        body = stream.read(limit + 1)
        if len(body) > limit:
            raise TooLarge("too_large", _("The request is larger than %s bytes.") % f"{limit:,}")
        try:
            return json.loads(body, parse_constant=_refuse_constant)
        except (ValueError, RecursionError) as error:
            raise ParseError(_("The body is not valid JSON: %s") % error) from None


class StrictSerializer(serializers.Serializer):
    """A misspelt field is an error, where DRF would drop it and leave the default in force."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            raise serializers.ValidationError({unknown[0][:80]: [_("There is no such field.")]})
        return super().to_internal_value(data)


def valid_data(serializer: type[serializers.Serializer], request: Request, *, partial: bool = False) -> Any:
    checked = serializer(data=request.data, partial=partial)
    checked.is_valid(raise_exception=True)
    return checked.validated_data


def user_of(request: Request) -> User:
    """For views that only a signed-in organiser reaches."""
    return cast(User, request.user)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
