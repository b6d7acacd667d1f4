"""A static file's address names its content, so that browsers and the gateway can keep it for good."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from django.utils.encoding import filepath_to_uri
from whitenoise.middleware import WhiteNoiseMiddleware

FOR_GOOD = "public, max-age=31536000, immutable"


class Storage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        return _address_of(name or "")


class Serving(WhiteNoiseMiddleware):
    def serve(self, static_file: Any, request: HttpRequest) -> HttpResponseBase:
        """During an upgrade, a page of one release may ask a server of the other. That answer must not be kept."""
        response: HttpResponseBase = super().serve(static_file, request)
        name = request.path.removeprefix(settings.STATIC_URL)
        if response.status_code == 200 and request.get_full_path() == _address_of(name):
            response["Cache-Control"] = FOR_GOOD
        return response

    def immutable_file_test(self, path: str, url: str) -> bool:
        """WhiteNoise's own looks for a hash in the name, and would have every file read at the start."""
        return False


@cache
def _address_of(name: str) -> str:
    """Files change only with the installed release, and so with the process."""
    address, found = settings.STATIC_URL + filepath_to_uri(name), finders.find(name)
    if not (found and Path(found).is_file()):
        return address
    return f"{address}?v={hashlib.sha256(Path(found).read_bytes()).hexdigest()[:12]}"
