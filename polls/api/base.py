"""What the endpoints share."""

import json
from typing import IO, Any

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from accounts.api.base import StrictSerializer, user_of, valid_data
from polls.refusals import TooLarge

__all__ = ["ANYBODY", "VOTER_OR_NOBODY", "BoundedJSONParser", "StrictSerializer", "user_of", "valid_data"]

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


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
