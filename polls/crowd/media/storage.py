"""Media in the database. It is written and deleted a few pieces at a time, as a long write would stall voters."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from django.core.files import File
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Organisation
from accounts.refusals import Invalid, TooLarge
from polls.core.converting import converting
from polls.crowd.media.limits import MAX_FILE_BYTES
from polls.models import Option, Poll, Question
from polls.models.media import Media, MediaPiece
from polls.models.poll import MAX_TITLE
from tallying.engine.document import Json
from wording import Message
from workqueue.chores import chore
from workqueue.pieces import giving_way, in_batches, write_in_pieces

PIECE_BYTES = 64 << 10
PIECES_AT_ONCE = 32
WRITES_IN_A_SWEEP = 50
KEPT_WAITING = timedelta(days=1)
NAME_IN_A_MESSAGE = 80

# A conversion may take gigabytes, so a web process runs one at a time.
_turn = threading.Lock()


def store_media(organisation: Organisation, uploads: Sequence[File]) -> list[Media]:
    """Converts them all before it stores any. Raises TooLarge or Invalid, naming the file."""
    check_sizes(uploads)
    if not uploads:
        return []
    with converting(["polls.crowd.media.converter"], [upload.chunks() for upload in uploads], _turn) as converted:
        if "code" in (last := converted[-1][1]):
            name = _name(uploads[len(converted) - 1])
            raise Invalid("invalid_media", Message(last["code"] or "not-media", name=name, **last["params"]))
        return [_store(organisation, upload, *each) for upload, each in zip(uploads, converted, strict=True)]


def check_sizes(uploads: Sequence[File]) -> None:
    for upload in uploads:
        if upload.size > MAX_FILE_BYTES:
            raise TooLarge("too_large", Message("media-too-large", name=_name(upload), megabytes=MAX_FILE_BYTES >> 20))


def read_bytes(media: Media, start: int, end: int) -> Iterator[bytes]:
    """From `start` up to `end`, counted over all its parts. Raises ValueError if it is deleted meanwhile."""
    numbers = range(start // PIECE_BYTES, (end - 1) // PIECE_BYTES + 1)
    for some in in_batches(numbers, PIECES_AT_ONCE):
        rows = media.pieces.filter(number__range=(some[0], some[-1])).order_by("number")
        for number, data in zip(some, rows.values_list("data", flat=True), strict=True):
            offset = number * PIECE_BYTES
            yield bytes(data)[max(start - offset, 0) : end - offset]


def wanted_media() -> QuerySet[Media]:
    """What an item or a prompt shows, or what still waits for one. Nothing else is served."""
    return Media.objects.filter(_is_wanted())


def stop_waiting(poll: Poll) -> None:
    """From now on, the poll's media lasts only as long as something shows it."""
    _media_of(poll.pk).exclude(waits_until=None).update(waits_until=None)


@chore
def erase_media(poll_id: str) -> None:
    """Its items keep only the files' names. A copy of the job that shows the same files keeps them whole."""

    def replace(media: Media) -> None:
        named = Media.objects.create(organisation_id=media.organisation_id, name=media.name, kind=media.kind)
        Option.objects.filter(question__poll=poll_id, media=media).update(media=named)
        Question.objects.filter(media=media, poll=poll_id).update(media=named)

    write_in_pieces(map(replace, list(_media_of(poll_id).exclude(parts={}).only("name", "kind", "organisation"))))


def unwanted_media() -> QuerySet[Media]:
    return Media.objects.exclude(_is_wanted())


def delete_unwanted_media() -> None:
    unwanted = unwanted_media()
    for _write in range(WRITES_IN_A_SWEEP):
        if (pk := unwanted.values_list("pk", flat=True).first()) is None:
            return
        # Once it has no parts, no item can take it up.
        if not unwanted.filter(pk=pk).update(parts={}, pages=[]):
            continue
        pieces = list(MediaPiece.objects.filter(media=pk).values_list("pk", flat=True)[:PIECES_AT_ONCE])
        with giving_way():
            MediaPiece.objects.filter(pk__in=pieces).delete()
        if len(pieces) < PIECES_AT_ONCE:
            unwanted.filter(pk=pk).delete()


def _is_wanted() -> Q:
    in_item, in_prompt = (Exists(model.objects.filter(media=OuterRef("pk"))) for model in (Option, Question))
    return Q(waits_until__gt=timezone.now()) | in_item | in_prompt


def _media_of(poll_id: str) -> QuerySet[Media]:
    of_items = Option.objects.filter(question__poll=poll_id).values("media")
    return Media.objects.filter(Q(pk__in=of_items) | Q(pk__in=Question.objects.filter(poll=poll_id).values("media")))


def _store(organisation: Organisation, upload: File, parts: Path, outcome: Json) -> Media:
    name, waits_until = str(upload.name)[:MAX_TITLE], timezone.now() + KEPT_WAITING
    media = organisation.media.create(name=name, kind=outcome["kind"], pages=outcome["pages"], waits_until=waits_until)
    with TemporaryFile() as whole:
        for path in sorted(parts.iterdir()):
            media.parts[path.name] = [whole.tell(), path.stat().st_size]
            with path.open("rb") as part:
                shutil.copyfileobj(part, whole)
        whole.seek(0)
        blocks = zip(count(), iter(lambda: whole.read(PIECE_BYTES), b""))
        pieces = (MediaPiece(media=media, number=number, data=data) for number, data in blocks)
        write_in_pieces(map(MediaPiece.objects.bulk_create, in_batches(pieces, PIECES_AT_ONCE)))
    media.save(update_fields=["parts"])
    return media


def _name(upload: File) -> str:
    return str(upload.name)[:NAME_IN_A_MESSAGE]
