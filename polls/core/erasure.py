"""Erasing the personal data of a closed poll. Its ballots, result and record name nobody, and stand."""

from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict
from polls.core import events
from polls.core.history import is_erased
from polls.core.kinds import kind_of
from polls.core.log import log
from polls.models import Poll
from polls.models.record import Step
from tallying.box import lock_box
from tallying.box.erasure import erase_names
from tallying.models import State
from tallying.recount.stale import stale_results
from workqueue.chores import atomic_then_chores, chore, later


@atomic_then_chores()
def erase_personal_data(poll: Poll, actor: User | None) -> None:
    lock_box(poll.box)
    if poll.state != State.CLOSED:
        raise Conflict("not_closed", _("Close the poll before erasing its personal data."))
    if is_erased(poll):
        return
    if stale_results().filter(box=poll.box).exists():
        raise Conflict("not_final", _("The count has not finished. Try again in a moment."))
    events.erasing.send(Poll, poll=poll)
    poll.suggestions.all().delete()
    aliases = kind_of(poll).aliases(poll)
    if any(aliases.get(alias, alias) != alias for alias in aliases.values()):
        # One voter's name is another's alias, so a second attempt could not tell who has been renamed.
        erase_voters(poll.pk)
    else:
        later(erase_voters, poll_id=poll.pk)
    poll.events.create(step=Step.ERASED)
    log(poll, actor, "erased")


@chore
def erase_voters(poll_id: str) -> None:
    if poll := Poll.objects.select_related("box").filter(pk=poll_id).first():
        aliases = kind_of(poll).aliases(poll)
        erase_names(poll.box, {alias: alias for alias in aliases.values()} | dict(aliases))
        kind_of(poll).erase(poll)
