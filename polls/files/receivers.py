"""What happens to a poll's files when its personal data is erased."""

from django.dispatch import receiver

from polls.core import events
from polls.files.importing.storage import drop_import
from polls.models import Poll
from polls.models.imports import Import, Phase, UploadPiece
from workqueue.chores import chore, later
from workqueue.pieces import deleting, write_in_pieces


@receiver(events.erasing)
def forget_files(poll: Poll, **kwargs: object) -> None:
    """That a file's ballots were imported stays known."""
    if poll.imports.update(reading=None):
        later(delete_files, poll_id=poll.pk)


@chore
def delete_files(poll_id: str) -> None:
    for import_ in Import.objects.filter(poll=poll_id).exclude(state=Phase.DONE).only("batch"):
        drop_import(import_)
    write_in_pieces(deleting(UploadPiece.objects.filter(upload__poll=poll_id)))
