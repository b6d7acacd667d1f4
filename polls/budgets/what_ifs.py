"""Trying another budget, floor or cap on a poll's ballots. A worker counts it, and the official result is untouched."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Invalid, Missing, TooFast
from polls.budgets.terms import INTERVALS, check_terms, rules_for
from polls.core.access import require_visible_results
from polls.core.log import log
from polls.core.money import to_major, to_minor
from polls.models import Option, Poll, Question
from polls.models.what_if import WhatIf
from tallying.box import lock_box
from tallying.box.snapshot import read_election
from tallying.engine import Election
from tallying.engine import Question as CountedQuestion
from tallying.engine.document import Json, result_document
from tallying.engine.names import tidy
from tallying.models import Box, BoxKey
from wording import Message
from workqueue.attempts import Attempt
from workqueue.leases import failed, unleased
from workqueue.turns import take_turns

MOST_KEPT = 20
MOST_WAITING = 3
LIMITS = {"floors": "floor", "caps": "cap"}


def question_to_try(poll: Poll, position: int) -> Question:
    questions = poll.questions.prefetch_related("options")
    if (question := questions.filter(position=position).first()) is None:
        raise Missing("not_found", _("The poll has no such question."))
    if question.budget is None or question.official not in rules_for(list(question.options.all())):
        raise Conflict("no_budget", _("This question spends no money, so there is no other budget to try."))
    return question


def require_ballots(poll: Poll) -> None:
    """A what-if is a result, so it is sealed whenever the results are."""
    require_visible_results(poll, on_team=True)
    if not poll.box.ballots:
        raise Conflict("no_ballots", _("There are no ballots to count yet."))


def what_ifs_of(poll: Poll) -> QuerySet[WhatIf]:
    """For the poll's team, newest first."""
    require_visible_results(poll, on_team=True)
    return WhatIf.objects.filter(question__poll=poll).select_related("question__poll__box")


def find_what_if(poll: Poll, number: int) -> WhatIf:
    if found := what_ifs_of(poll).filter(pk=number).first():
        return found
    raise Missing("not_found", _("There is no such what-if. Only a poll’s latest %d are kept.") % MOST_KEPT)


@transaction.atomic
def ask_what_if(poll: Poll, actor: User | None, fields: Mapping[str, Any]) -> WhatIf:
    """`fields` is the API's JSON. Asking again for the same terms and ballots gives the same what-if."""
    lock_box(poll.box)
    question = question_to_try(poll, fields.get("question", 0))
    require_ballots(poll)
    changes = _changes(poll, question, fields)
    kept = what_ifs_of(poll).defer("body")
    usable = Q(status=WhatIf.Status.WAITING) | Q(status=WhatIf.Status.DONE, revision=poll.box.revision)
    if same := next((each for each in kept.filter(usable, question=question) if each.changes == changes), None):
        return same
    if kept.filter(status=WhatIf.Status.WAITING).count() >= MOST_WAITING:
        raise TooFast("too_many_what_ifs", _("%d what-ifs are being counted. Wait for one to finish.") % MOST_WAITING)
    WhatIf.objects.filter(pk__in=list(kept.values_list("pk", flat=True)[MOST_KEPT - 1 :])).delete()
    log(poll, actor, "what_if")
    return WhatIf.objects.create(question=question, changes=changes)


def waiting_what_ifs() -> QuerySet[WhatIf]:
    """A closed secret box keeps its key until all its ballots are unsealed."""
    waiting = WhatIf.objects.filter(unleased(), status=WhatIf.Status.WAITING).order_by("pk")
    return waiting.exclude(question__poll__box__in=BoxKey.objects.values("box"))


def count_what_ifs() -> None:
    take_turns(map(WhatIfCount, waiting_what_ifs().select_related("question__poll__box")))


class WhatIfCount(Attempt[WhatIf]):
    def __init__(self, what_if: WhatIf) -> None:
        super().__init__(what_if)
        self.owner = what_if.question.poll.box.owner

    def make(self, **unchanged: Any) -> bool:
        return super().make(status=WhatIf.Status.WAITING, **unchanged)

    def run(self) -> None:
        box = Box.objects.select_related("layout").get(pk=self.row.question.poll.box_id)
        body = json.dumps(_count(self.row, box), allow_nan=False, separators=(",", ":"))
        self.lease.finish(status=WhatIf.Status.DONE, revision=box.revision, body=body)

    def give_up(self, reason: Message) -> None:
        self.lease.finish(status=WhatIf.Status.FAILED, **failed(reason))


def _changes(poll: Poll, question: Question, fields: Mapping[str, Any]) -> Json:
    """Checked as a new poll's terms are, on rows that are never saved."""
    options = [option for option in question.options.all() if not option.withdrawn]
    budget = to_minor(fields.get("budget"), poll.currency)
    changes: Json = {} if budget in (None, question.budget) else {"budget": to_major(budget, poll.currency)}
    for name, limit in LIMITS.items():
        if changed := _set_limits(options, limit, fields.get(name) or {}, poll.currency):
            changes[name] = changed
    check_terms(question.budget if budget is None else budget, options, poll.currency)
    if not changes:
        raise Invalid("nothing_changed", _("These are the poll’s own terms. Change an amount to see what it does."))
    return changes


def _set_limits(options: Sequence[Option], limit: str, given: Mapping[str, Any], currency: str) -> Json:
    by_key, changed = {option.key: option for option in options}, {}
    for key, amount in given.items():
        if (option := by_key.get(tidy(key))) is None:
            raise Invalid("unknown_option", _("“%s” is not one of the options.") % key[:80])
        if (minor := to_minor(amount, currency)) != getattr(option, limit):
            setattr(option, limit, minor)
            changed[option.key] = to_major(minor, currency)
    return changed


def _count(what_if: WhatIf, box: Box) -> Json:
    """The official terms are counted again too, so that both answers come from the very same ballots."""
    real = read_election(box).questions[what_if.question.position]
    real = replace(real, profile=real.profile.merged())
    spending = (*rules_for(list(what_if.question.options.all())), INTERVALS)
    methods = [name for name in real.methods if name in spending]
    tried = replace(real, methods=methods, settings=_settings(real, what_if.changes))
    official = result_document(Election([replace(real, methods=methods[:1])]), box.lot)
    return {
        "result": result_document(Election([tried]), box.lot) | {"final": False},
        "official": official["questions"][0]["results"][methods[0]] | {"explanations": []},
    }


def _settings(real: CountedQuestion, changes: Json) -> Json:
    """An option may have been withdrawn since the what-if was asked for."""
    settings, standing = {**real.settings, **changes}, set(real.profile.options)
    for name in LIMITS:
        limits = {**real.settings.get(name, {}), **changes.get(name, {})}
        settings[name] = {key: amount for key, amount in limits.items() if amount is not None and key in standing}
    return settings
