"""Who may reach a poll, and who may see its results."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import Role, User
from accounts.organisations import organisations_of
from accounts.refusals import Forbidden, Missing
from polls.models import Poll, Visibility
from polls.models.lookup import poll_with_box
from tallying.models import MIN_SECRET_BALLOTS, State

Visitor = User | AnonymousUser | None


def polls_for(user: Visitor, role: Role) -> QuerySet[Poll]:
    """The polls that this user may reach in this role. Every organiser's look-up starts here."""
    if not isinstance(user, User):
        return Poll.objects.none()
    return Poll.objects.filter(organisation__in=organisations_of(user, role)).select_related("box")


def managed_poll(user: Visitor, poll_id: str, role: Role = Role.ORGANISER) -> Poll:
    """Someone else's poll is missing, not forbidden, so that its existence is not confirmed."""
    if is_on_team(user, poll_id, role):
        return linked_poll(poll_id)
    if is_on_team(user, poll_id):
        raise Forbidden("role", _("Your role in this organisation does not allow that."))
    raise _no_such_poll()


def linked_poll(poll_id: str) -> Poll:
    """A poll as anyone who has its link reaches it."""
    if poll := poll_with_box(poll_id):
        return poll
    raise _no_such_poll()


def is_on_team(user: Visitor, poll_id: str, role: Role = Role.OBSERVER) -> bool:
    return isinstance(user, User) and polls_for(user, role).filter(pk=poll_id).exists()


def require_visible_results(poll: Poll, *, on_team: bool, has_voted: bool = False) -> None:
    """The one rule for pages, API, exports and admin. Raises Forbidden with the reason."""
    closed = poll.state == State.CLOSED
    if poll.box.sealed and closed:
        message = _("This secret poll had fewer than %(least)d ballots, so a result would reveal them.")
        raise Forbidden("too_few_ballots", message % {"least": MIN_SECRET_BALLOTS})
    if poll.box.sealed:
        raise Forbidden("sealed", _("The ballots are secret, so they are not counted until the poll closes."))
    if on_team or poll.results == Visibility.LIVE:
        return
    if poll.results == Visibility.ORGANISERS:
        raise Forbidden("results_hidden", _("Only the organisers can see the results of this poll."))
    if poll.results == Visibility.AFTER_CLOSE and not closed:
        raise Forbidden("results_hidden", _("The results will be shown when the poll closes."))
    if not (closed or has_voted):
        raise Forbidden("results_hidden", _("The results are shown once you have voted."))


def why_hidden(poll: Poll, *, on_team: bool, has_voted: bool = False) -> str:
    """Empty if this reader may see the results."""
    try:
        require_visible_results(poll, on_team=on_team, has_voted=has_voted)
    except Forbidden as refusal:
        return refusal.detail
    return ""


def _no_such_poll() -> Missing:
    return Missing("not_found", _("There is no such poll. Check the link, or ask whoever sent it."))
