"""Pictures of options. Only their pixels are kept, so no upload's location, author or payload is ever served."""

import threading
from datetime import timedelta
from typing import Any

from django.core.files import File
from django.utils import timezone

from accounts.models import Organisation
from accounts.refusals import Invalid, TooLarge
from polls.core.converting import converting
from polls.models import Picture
from wording import Message
from workqueue.pieces import deleting, write_in_pieces

MAX_BYTES = 15 << 20
SIZE = (1024, 1024)
CONTENT_TYPE = "image/webp"
KEPT_UNUSED = timedelta(days=30)

# The largest picture takes hundreds of megabytes to decode, so a web process has one converted at a time.
_turn = threading.Lock()


def store_picture(organisation: Organisation, upload: File) -> Picture:
    """It also clears out uploads that no option ever took up."""
    fields = convert_picture(upload, "WEBP", SIZE)
    write_in_pieces(deleting(organisation.pictures.filter(options=None, created_at__lt=timezone.now() - KEPT_UNUSED)))
    return organisation.pictures.create(**fields)


def convert_picture(upload: File, format: str, size: tuple[int, int]) -> dict[str, Any]:
    """Its `data`, `width` and `height`. Raises TooLarge or Invalid, naming the file."""
    name = str(upload.name)[:80]
    if upload.size > MAX_BYTES:
        raise TooLarge("too_large", Message("picture-too-large", name=name, megabytes=MAX_BYTES >> 20))
    with converting(["polls.core.pixels", format, *map(str, size)], [upload.chunks()], _turn) as [(parts, outcome)]:
        if outcome.get("code") == "picture-too-fine":
            raise TooLarge("too_large", Message("picture-too-fine", name=name, **outcome["params"]))
        if "code" in outcome:
            raise Invalid("invalid_picture", Message("not-a-picture", name=name))
        return outcome | {"data": (parts / "picture").read_bytes()}
