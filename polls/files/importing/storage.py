"""An upload in the database, and what an import leaves behind. Each write is small, so that voters never wait long."""

import zlib
from datetime import timedelta
from functools import partial

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils import timezone

from accounts.refusals import Refusal
from polls.models.imports import PENDING, Import, Phase
from tallying.engine.document import Json
from tallying.models import Batch
from workqueue.pieces import deleting, giving_way, write_in_pieces

PIECE_BYTES = 1 << 20
KEPT_FOR = timedelta(days=1)


def store_file(import_: Import, file: UploadedFile) -> None:
    file.seek(0)
    for piece in iter(partial(file.read, PIECE_BYTES), b""):
        compressed = zlib.compress(piece, 1)
        with giving_way():
            import_.pieces.create(compressed=compressed)


def load_file(import_: Import) -> bytes:
    pieces = import_.pieces.order_by("pk")
    return b"".join(zlib.decompress(pieces.get(pk=pk).compressed) for pk in list(pieces.values_list("pk", flat=True)))


def drop_file(import_: Import) -> None:
    write_in_pieces(deleting(import_.pieces.all()))


def drop_batch(import_: Import) -> None:
    """Removes ballots that were written but never came to count. Call it only once their writer has lost its lease."""
    if import_.batch_id:
        write_in_pieces(deleting(Batch.objects.filter(pk=import_.batch_id, revision=None)))


def drop_import(import_: Import) -> None:
    drop_batch(import_)
    drop_file(import_)
    Import.objects.filter(pk=import_.pk).delete()


def tidy_imports() -> None:
    """A file may hold names and addresses in columns that are not read, so none is kept longer than it is needed."""
    for import_ in _done_with_file().only("pk").distinct():
        drop_file(import_)
    for import_ in _abandoned().only("batch"):
        drop_import(import_)


def needs_tidying() -> bool:
    return _done_with_file().exists() or _abandoned().exists()


def _done_with_file() -> QuerySet[Import]:
    return Import.objects.filter(state=Phase.DONE, pieces__isnull=False)


def _abandoned() -> QuerySet[Import]:
    return Import.objects.exclude(state__in=[*PENDING, Phase.DONE]).filter(changed_at__lt=timezone.now() - KEPT_FOR)


def stored_error(refusal: Refusal, line: int | None = None) -> Json:
    """`detail` is English wherever a page can say the `reason` again in its reader's language."""
    error = {"code": refusal.code, "detail": refusal.detail, "line": line, "status": refusal.status}
    return error | {"detail": refusal.reason["message"], "reason": refusal.reason} if refusal.reason else error
