"""Suggestions: voters and workers put them in a queue, which only the team sees, and an organiser decides."""

import unicodedata
from collections.abc import Collection
from contextlib import suppress

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Forbidden, Invalid, Missing, TooFast
from polls.core import events
from polls.core.adding import addition_to, growing_question, growing_questions
from polls.core.guessing import count_recent
from polls.core.kinds import kind_of
from polls.core.log import log
from polls.models import Poll
from polls.models.suggestion import MAX_SUGGESTION, Decision, Suggestion
from tallying.box import lock_box
from tallying.engine.names import tidy

MAX_WAITING = 500
MAX_FROM_AUTHOR = 20
MAX_FROM_ADDRESS = 30  # in the window of `count_recent`. A whole room may share one


def takes_suggestions(poll: Poll) -> bool:
    with suppress(Conflict):
        return poll.allow_suggestions and poll.box.takes_ballots and bool(growing_questions(poll))
    return False


def require_suggestions(poll: Poll) -> None:
    if not poll.allow_suggestions:
        raise Forbidden("no_suggestions", _("This poll does not take suggestions."))
    if not poll.box.takes_ballots:
        raise Conflict("closed", _("This poll is not open, so it takes no suggestions."))


def suggest(poll: Poll, text: str, position: int | None, *, code: str | None = None, address: str = "") -> Suggestion:
    """`code` is a worker's. Anyone else is limited by their network `address`, which is not stored."""
    suggester = kind_of(poll).suggester
    author = suggester(poll, code) if suggester else ""
    require_suggestions(poll)
    question, text = growing_question(poll, position), _checked(text)
    if not author and count_recent(f"suggestions:{poll.pk}", address) > MAX_FROM_ADDRESS:
        raise TooFast("too_many_suggestions", _("Many suggestions have come from your network. Try again later."))
    with transaction.atomic():
        lock_box(poll.box)
        require_suggestions(poll)
        if author and (repeated := poll.suggestions.filter(author=author, text=text).first()):
            return repeated
        if author and poll.suggestions.filter(author=author).count() >= MAX_FROM_AUTHOR:
            raise TooFast("too_many_suggestions", _("You have made as many suggestions as one person can."))
        if poll.suggestions.filter(state=Decision.WAITING).count() >= MAX_WAITING:
            raise TooFast("queue_full", _("Too many suggestions are waiting for a decision. Try again later."))
        number = poll.suggestions.aggregate(last=Max("number", default=0))["last"] + 1
        suggestion = poll.suggestions.create(number=number, question=question.position, text=text, author=author)
        events.suggested.send(Poll, poll=poll, suggestion_id=suggestion.pk)
    return suggestion


def accept_suggestion(poll: Poll, actor: User | None, suggestion_id: str, label: str = "") -> Suggestion:
    """`label` rewords it. One that was declined can still be accepted, and a repeat changes nothing."""
    suggestion = suggestion_of(poll, suggestion_id)
    undecided = poll.suggestions.filter(pk=suggestion.pk).exclude(state=Decision.ACCEPTED)
    option = {"key": tidy(label) or suggestion.text, "author": suggestion.author}
    try:
        addition = addition_to(poll, suggestion.question, [option])
    except (Conflict, Invalid):
        if undecided.exists():
            raise
    else:
        with transaction.atomic():
            lock_box(poll.box)
            if undecided.update(state=Decision.ACCEPTED):
                addition.store(actor)
    return suggestion_of(poll, suggestion_id)


@transaction.atomic
def decline_suggestions(poll: Poll, actor: User | None, suggestion_ids: Collection[str]) -> None:
    lock_box(poll.box)
    chosen = poll.suggestions.filter(pk__in=suggestion_ids)
    if accepted := chosen.filter(state=Decision.ACCEPTED).first():
        raise Conflict("accepted", _("“%s” has been accepted. Withdraw it instead.") % accepted.text)
    if count := chosen.filter(state=Decision.WAITING).update(state=Decision.DECLINED):
        log(poll, actor, "declined", count=count)


def suggestion_of(poll: Poll, suggestion_id: str) -> Suggestion:
    if suggestion := poll.suggestions.filter(pk=suggestion_id).first():
        return suggestion
    raise Missing("not_found", _("This poll has no such suggestion."))


def _checked(given: str) -> str:
    text = tidy(given)
    if not 0 < len(text) <= MAX_SUGGESTION or any(unicodedata.category(each) in ("Cc", "Cs") for each in text):
        message = _("Write a suggestion in plain text, of at most %(most)d characters.")
        raise Invalid("invalid_suggestion", message % {"most": MAX_SUGGESTION})
    return text
