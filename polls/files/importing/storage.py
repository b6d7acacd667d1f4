"""An upload in the database, and what an import leaves behind. Each write is small, so that voters never wait long."""

import time
import zlib
from datetime import timedelta
from functools import partial

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils import timezone

from accounts.refusals import Refusal
from polls.models.imports import PENDING, Import, Phase, UploadPiece
from tallying.engine.document import Json
from tallying.models import Batch, BatchPiece

PIECE_BYTES = 1 << 20
KEPT_FOR = timedelta(days=1)
# SQLite has no queue of writers: one that waits must happen to find the database free.
PAUSE = 0.02


def store_file(import_: Import, file: UploadedFile) -> None:
    file.seek(0)
    for number, piece in enumerate(iter(partial(file.read, PIECE_BYTES), b"")):
        let_voters_in(number)
        import_.pieces.create(compressed=zlib.compress(piece, 1))


def load_file(import_: Import) -> bytes:
    pieces = import_.pieces.order_by("pk")
    return b"".join(zlib.decompress(pieces.get(pk=pk).compressed) for pk in list(pieces.values_list("pk", flat=True)))


def drop_file(import_: Import) -> None:
    _delete_each(import_.pieces.all())


def drop_batch(import_: Import) -> None:
    """Removes ballots that were written but never came to count. Call it only once their writer has lost its lease."""
    unpublished = Batch.objects.filter(pk=import_.batch_id or 0, revision=None)
    _delete_each(BatchPiece.objects.filter(batch__in=unpublished))
    unpublished.delete()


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


def let_voters_in(writes_so_far: int) -> None:
    if writes_so_far:
        time.sleep(PAUSE)


def _delete_each(pieces: QuerySet[UploadPiece] | QuerySet[BatchPiece]) -> None:
    for number, pk in enumerate(list(pieces.values_list("pk", flat=True))):
        let_voters_in(number)
        pieces.filter(pk=pk).delete()
