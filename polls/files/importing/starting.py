"""Starting, correcting and discarding an import. A small file is dealt with before these return."""

import hashlib
from collections.abc import Mapping
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Organisation, User
from accounts.refusals import Conflict, Invalid, Missing, TooFast
from polls.files.importing import storage
from polls.files.importing.rules import require_importable, require_size
from polls.files.importing.running import run_import
from polls.models import Poll
from polls.models.imports import AT_REST, PENDING, Import, Phase
from tallying.engine import CountError
from tallying.engine.document import Json
from tallying.engine.settings import read_settings
from tallying.formats import reader_settings
from tallying.formats.workbooks import ZIP_SIGNATURE
from wording import Message

# Read in the request. A workbook is compressed, so far less of one is small.
SMALL_TEXT, SMALL_WORKBOOK = 512 << 10, 64 << 10
# For each organisation.
MAX_PENDING, MAX_KEPT = 10, 20
PICKED_UP_WITHIN = timedelta(seconds=8)


def start_import(poll: Poll, actor: User | None, file: UploadedFile, **choices: Any) -> Import:
    """`choices` are the reader's `settings`, `preview` and `again`. A fault in the file is the import's `error`."""
    require_importable(poll)
    return _start(Import(organisation_id=poll.organisation_id, poll=poll, user=actor, **choices), file)


def start_count(organisation: Organisation, actor: User, file: UploadedFile) -> Import:
    """The preview of a file that is to become a poll of its own."""
    return _start(Import(organisation=organisation, user=actor, preview=True), file)


def restart_import(import_: Import, actor: User | None, **choices: Any) -> None:
    """Reads a previewed or failed file again, with other `settings`, `preview`, `again` or `wishes`."""
    if import_.poll:
        require_importable(import_.poll)
    _check_settings(choices.get("settings", {}))
    _require_room(import_.organisation)
    at_rest = Import.objects.filter(pk=import_.pk, state__in=AT_REST)
    if not _queue(at_rest, user=actor, error=None, reading=None, **choices):
        raise Conflict("not_at_rest", _("This file is being read, or has already been imported."))
    _run_if_small(import_)


def discard_import(import_: Import) -> None:
    """Stops an import that has not finished, and forgets its file."""
    error = storage.stored_error(Conflict("discarded", Message("import-stopped")))
    unfinished = Import.objects.filter(pk=import_.pk).exclude(state=Phase.DONE)
    if not unfinished.update(state=Phase.FAILED, error=error, lease="", leased_until=None):
        raise Conflict("imported", _("This file has been imported, so it cannot be taken back."))
    import_.refresh_from_db(fields=["batch"])
    storage.drop_import(import_)


def import_among(imports: QuerySet[Import], import_id: str) -> Import:
    if import_ := imports.filter(pk=import_id).first():
        return import_
    raise Missing("not_found", _("There is no such import. A file that is not imported is kept for a day."))


def why_waiting(import_: Import) -> Json | None:
    now = timezone.now()
    if not import_.pending or (import_.lease and import_.leased_until and import_.leased_until > now):
        return None
    if now - max(import_.changed_at, import_.leased_until or import_.changed_at) < PICKED_UP_WITHIN:
        return {"code": "queued", "detail": _("A worker will pick this up in a moment.")}
    if Import.objects.filter(leased_until__gt=now).exclude(lease="").exists():
        return {"code": "busy", "detail": _("The worker is busy with another large file. This one follows.")}
    message = _("No worker has picked this up yet. It starts as soon as one runs; if this lasts, tell the operator.")
    return {"code": "no_worker", "detail": message}


def _start(import_: Import, file: UploadedFile) -> Import:
    import_.name, import_.size = _shortened(file.name or "ballots"), file.size or 0
    require_size(import_.size)
    _check_settings(import_.settings)
    _require_room(import_.organisation)
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    import_.sha256 = digest.hexdigest()
    for old in import_.organisation.imports.filter(state__in=AT_REST).only("batch", "organisation")[MAX_KEPT - 1 :]:
        storage.drop_import(old)
    import_.save()
    storage.store_file(import_, file)
    _queue(Import.objects.filter(pk=import_.pk))
    _run_if_small(import_)
    return import_


def _queue(import_: QuerySet[Import], **changes: Any) -> bool:
    return bool(import_.update(state=Phase.WAITING, changed_at=timezone.now(), **changes))


def _run_if_small(import_: Import) -> None:
    if import_.size <= SMALL_WORKBOOK or (
        import_.size <= SMALL_TEXT and not storage.load_file(import_).startswith(ZIP_SIGNATURE)
    ):
        run_import(import_.pk)
    import_.refresh_from_db()


def _check_settings(settings: Mapping[str, Any]) -> None:
    try:
        read_settings(reader_settings(), settings)
    except CountError as error:
        raise Invalid("invalid_setting", error.reason) from None


def _require_room(organisation: Organisation) -> None:
    if organisation.imports.filter(state__in=PENDING).count() >= MAX_PENDING:
        raise TooFast("too_many_imports", _("%d files are already waiting. Let them finish first.") % MAX_PENDING)


def _shortened(name: str) -> str:
    path = PurePath(name)
    return path.stem[:200] + path.suffix[:20]
