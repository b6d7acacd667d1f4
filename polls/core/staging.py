"""A draft's questions, stored ahead of the transaction that gives them to it. A crowd job may have 20,000."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from accounts.refusals import Conflict
from polls.core.kinds import kind_of
from polls.core.layout import Built
from polls.core.lifecycle import delete_rows_of_poll
from polls.models import Option, Poll, Question
from tallying.box.packing import QuestionLayout
from tallying.models import Box
from workqueue.chores import afterwards
from workqueue.inserting import insert_rows, note_growth
from workqueue.leases import Lease
from workqueue.pieces import in_batches, write_in_pieces

# Fewer are written in the transaction itself.
MANY_OPTIONS = 1_000
# Added to the positions of the questions that make way, so that they clash with none.
OUT_OF_THE_WAY = 1_000_000


@dataclass
class Staged:
    built: Sequence[Built]
    layouts: Sequence[QuestionLayout] = ()
    # A poll that counts as deleted holds the rows, and is really deleted once its lease ends.
    holder: tuple[Poll, Lease] | None = None

    def give_to(self, poll: Poll) -> None:
        """In place of its questions. The caller holds the box's lock."""
        if self.holder:
            holder, lease = self.holder
            if not lease.renew():
                raise Conflict("interrupted", _("The server was held up, and saved nothing. Try again."))
            poll.questions.update(poll=holder, position=F("position") + OUT_OF_THE_WAY)
            holder.questions.filter(position__lt=OUT_OF_THE_WAY).update(poll=poll)
        else:
            poll.questions.all().delete()
            write_in_pieces(_inserting(poll, self.built))
        kind_of(poll).lay_out(poll, self.layouts)


def is_large(options: int) -> bool:
    return options > MANY_OPTIONS


@contextmanager
def staging(draft: Poll, built: Sequence[Built]) -> Iterator[Staged]:
    """`draft` is the poll as it is going to be, and need not be saved. What is not given away is deleted."""
    options = sum(len(own) for _question, own in built)
    if not is_large(options):
        yield Staged(built)
        return
    layouts = kind_of(draft).layouts_of(draft, built)
    with ExitStack() as stack:
        with transaction.atomic():
            box = Box.objects.create()
            holder = Poll.objects.create(organisation_id=draft.organisation_id, box=box, deleted=True)
            lease = stack.enter_context(afterwards(delete_rows_of_poll, poll_id=holder.pk, box_id=box.pk, pictures=[]))
        write_in_pieces(_inserting(holder, built))
        note_growth(Question, len(built))
        note_growth(Option, options)
        yield Staged(built, layouts, (holder, lease))


def _inserting(poll: Poll, built: Sequence[Built]) -> Iterator[None]:
    for some in in_batches(built):
        insert_rows(Question, [vars(question) | {"poll_id": poll.pk} for question, _options in some])
        span = (some[0][0].position, some[-1][0].position)
        ids = dict(poll.questions.filter(position__range=span).values_list("position", "pk"))
        rows = (vars(each) | {"question_id": ids[question.position]} for question, options in some for each in options)
        for batch in in_batches(rows):
            insert_rows(Option, batch)
            yield
