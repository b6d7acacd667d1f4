"""Creating, editing and copying polls. `fields` is the API's own JSON for a poll, with values of the right types."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple
from zoneinfo import available_timezones

from babel.numbers import is_currency
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Organisation, User
from accounts.refusals import Conflict, Invalid
from polls.core.access import linked_poll
from polls.core.adding import growing_questions
from polls.core.admission import TERM_FIELDS, check_roll_fits, settle_admission
from polls.core.history import note_deadline, note_rewording
from polls.core.kind import Kind
from polls.core.kinds import all_kinds, kind_of
from polls.core.layout import Built, stored_questions
from polls.core.log import log, log_changes
from polls.core.questions import MONEY_FIELDS, build_questions, check_fields, describe_question
from polls.core.roll import check_weights
from polls.core.sites import read_sites
from polls.core.staging import Staged, is_large, staging
from polls.core.suitability import counts_answers
from polls.core.terms import check_election_methods
from polls.core.translations import (
    check_translations,
    copy_translations,
    require_language,
    save_translations,
    translations_of,
)
from polls.models import Option, Poll, Visibility
from polls.models.poll import DEFAULT_KIND, MAX_TITLE, WITH_ROLL
from tallying.box import lock_box
from tallying.engine.document import Json
from tallying.engine.rules.seats import terms_without
from tallying.models import Box, State

POLL_FIELDS = (
    "title",
    "description",
    "kind",
    "access",
    *TERM_FIELDS,
    "results",
    "allow_changes",
    "allow_suggestions",
    "language",
    "opens_at",
    "time_zone",
    "currency",
    "quorum",
    "public_ballots",
    "setup",
    "invitation_text",
    "reminder_text",
    "embed_sites",
)
BOX_FIELDS = ("secret", "closes_at")
CHANGEABLE_AFTER_CLOSING = frozenset(
    {"results", "allow_suggestions", "embed_sites", "invitation_text", "reminder_text"}
)
# The rest was promised to the voters when the poll opened.
CHANGEABLE_AFTER_OPENING = CHANGEABLE_AFTER_CLOSING | {"title", "description", "closes_at", "time_zone"}


class Rehearsal(NamedTuple):
    """The slow parts of a change to a large poll. They hold while the box has not been rebuilt."""

    rebuilt_at: int
    described: list[Json]  # the questions that it has
    staged: Staged | None  # those that it is to have, if it is a draft


def create_poll(organisation: Organisation, actor: User | None, fields: Mapping[str, Any]) -> Poll:
    """A draft. Everything but the title has a default."""
    with _creating(organisation, actor, fields) as poll:
        return poll


def update_poll(poll: Poll, actor: User | None, fields: Mapping[str, Any]) -> None:
    """Changes the given fields. Questions are replaced whole, and only while there are no ballots."""
    with _rehearsing(poll, fields) as rehearsal, transaction.atomic():
        lock_box(poll.box)
        poll.refresh_from_db(fields=[*POLL_FIELDS, "deleted"])
        _update(poll, actor, fields, rehearsal if rehearsal and rehearsal.rebuilt_at == poll.box.rebuilt_at else None)


def duplicate_poll(poll: Poll, actor: User | None) -> Poll:
    """A new draft with the same questions and settings, and no dates, voters, ballots or withdrawn options."""
    title = _("Copy of %s") % poll.title
    fields: Json = describe_poll(poll) | {"title": title[:MAX_TITLE], "opens_at": None, "closes_at": None}
    fields["allow_suggestions"] = False
    questions = _standing(fields["questions"])
    for question in questions:
        if question["official"] and not counts_answers(question["official"], question["answer"], question["max_ranks"]):
            question["official"] = None  # an earlier release allowed it
    with _creating(poll.organisation, actor, fields | {"questions": questions, "translations": {}}) as copy:
        copy_translations(poll, copy)
    return copy


def describe_poll(poll: Poll) -> Json:
    """The fields from which `create_poll` would make this poll again."""
    return _settings_of(poll) | {"questions": [describe_question(poll, *each) for each in stored_questions(poll)]}


def _settings_of(poll: Poll) -> Json:
    own = {name: getattr(poll, name) for name in POLL_FIELDS} | {"translations": translations_of(poll)}
    return own | {name: getattr(poll.box, name) for name in BOX_FIELDS}


@contextmanager
def _creating(organisation: Organisation, actor: User | None, fields: Mapping[str, Any]) -> Iterator[Poll]:
    """The block is part of the transaction that makes the poll."""
    poll = Poll(organisation=organisation, box=Box(owner=str(organisation.pk)))
    given = {name: value for name, value in fields.items() if value is not None}
    given.setdefault("kind", _kind_for(given.get("questions", ())))
    given.setdefault("access", _kind_named(given["kind"]).access)
    _apply(poll, _defaults_for(given) | given)
    with staging(poll, build_questions(poll, given.get("questions", ()))) as staged, transaction.atomic():
        poll.box.save()
        poll.save()
        _set_questions(poll, staged)
        _set_translations(poll, given)
        _check_suggestions(poll, given)
        log(poll, actor, "created")
        yield poll


@contextmanager
def _rehearsing(poll: Poll, fields: Mapping[str, Any]) -> Iterator[Rehearsal | None]:
    given = sum(len(question.get("options", ())) for question in fields.get("questions", ()))
    if not is_large(given + Option.objects.filter(question__poll=poll).count()):
        yield None
        return
    draft = linked_poll(poll.pk)
    before = describe_poll(draft)
    changes = _take_changes(draft, before, fields)
    is_replaced = changes and _has_loose_questions(draft)
    with staging(draft, _questions_after(draft, before, changes)) if is_replaced else nullcontext() as staged:
        yield Rehearsal(draft.box.rebuilt_at, before["questions"], staged)


def _take_changes(poll: Poll, before: Json, fields: Mapping[str, Any]) -> Json:
    """Checks them, and sets them without saving."""
    changes = {name: value for name, value in fields.items() if name in before and value != before[name]}
    if not changes:
        return {}
    _check_changeable(poll, changes)
    check_roll_fits(poll, changes)
    if changes.keys() & {"access", "kind"}:
        changes = _moved_defaults(before, changes) | {name: fields[name] for name in fields.keys() & before.keys()}
    _apply(poll, changes)
    return changes


def _has_loose_questions(poll: Poll) -> bool:
    return poll.state == State.DRAFT and not poll.box.ballots


def _questions_after(poll: Poll, before: Json, changes: Json) -> list[Built]:
    return build_questions(poll, changes["questions"] if "questions" in changes else _standing(before["questions"]))


def _update(poll: Poll, actor: User | None, fields: Mapping[str, Any], rehearsal: Rehearsal | None) -> None:
    before = _settings_of(poll) | {"questions": rehearsal.described} if rehearsal else describe_poll(poll)
    if not (changes := _take_changes(poll, before, fields)):
        return
    poll.box.save(update_fields=BOX_FIELDS)
    poll.save()
    if _has_loose_questions(poll):
        staged = rehearsal.staged if rehearsal else None
        _set_questions(poll, staged or Staged(_questions_after(poll, before, changes)))
    elif poll.state != State.CLOSED and changes.keys() & {"title", "setup"}:
        kind_of(poll).lay_out(poll)
    if poll.state == State.DRAFT:
        _set_translations(poll, changes)
    if "closes_at" in changes and poll.state == State.OPEN:
        note_deadline(poll)
    if poll.state == State.OPEN:
        note_rewording(poll, before)
    _check_suggestions(poll, changes)
    log_changes(poll, actor, changes)


def _kind_for(questions: Sequence[Mapping[str, Any]]) -> str:
    named = {question.get("rulebook") for question in questions}
    return next((kind.name for kind in all_kinds().values() if named.intersection(kind.rulebooks)), DEFAULT_KIND)


def _kind_named(name: str) -> Kind:
    if name not in all_kinds():
        raise Invalid("invalid", _("The kind of poll must be one of: %s.") % ", ".join(all_kinds()))
    return all_kinds()[name]


def _defaults_for(fields: Mapping[str, Any]) -> Json:
    kind = _kind_named(fields["kind"])
    on_roll = fields.get("access") in WITH_ROLL
    return {"secret": on_roll, "results": kind.results or (Visibility.AFTER_CLOSE if on_roll else Visibility.LIVE)}


def _moved_defaults(before: Json, changes: Json) -> Json:
    """What the organiser chose stays: another kind or access must not unhide results, or end secrecy."""
    old = _defaults_for(before)
    return {name: value for name, value in _defaults_for(before | changes).items() if before[name] == old[name]}


def _standing(questions: list[Json]) -> list[Json]:
    """Without withdrawn options, which would otherwise stand again. A gold task that lost one may no longer fit in."""
    kept: list[Json] = []
    for question in questions:
        options = [option for option in question["options"] if not option["withdrawn"]]
        if not question["gold"] or options == question["options"]:
            least = min(question["min_ranks"], len(options))
            gone = [option["key"] for option in question["options"] if option["withdrawn"]]
            standing = {"options": options, "min_ranks": least, "settings": terms_without(question["settings"], gone)}
            kept.append(_with_rule_left_open(question | standing))
    return kept


def _with_rule_left_open(question: Json) -> Json:
    """Leaves out what the organiser did not choose, and what an earlier release took but could not count."""
    question = question | {"allow_ties": None if question["allow_ties"] else False}
    if question["budget"] is None:
        question["options"] = [option | dict.fromkeys(MONEY_FIELDS) for option in question["options"]]
    if not question["official_chosen"]:
        # An empty list would bring back the usual methods, which the organiser may have taken away.
        question |= {"official": None, "methods": question["methods"][1:] or question["methods"]}
    return question


def _apply(poll: Poll, fields: Mapping[str, Any]) -> None:
    for name, value in fields.items():
        if name in POLL_FIELDS:
            setattr(poll, name, value)
        elif name in BOX_FIELDS:
            setattr(poll.box, name, value)
    poll.title, poll.currency = " ".join(poll.title.split()), poll.currency.strip().upper()
    poll.embed_sites = read_sites(poll.embed_sites)
    check_fields(poll, exclude=["organisation", "box"])
    if poll.currency and not is_currency(poll.currency):
        raise Invalid("invalid", _("“%s” is not a currency code such as EUR or USD.") % poll.currency)
    if "time_zone" in fields and poll.time_zone not in available_timezones():
        raise Invalid("invalid", _("“%s” is not a time zone such as Europe/Paris.") % poll.time_zone)
    if "language" in fields:
        require_language(poll.language)
    closes_at = poll.box.closes_at
    if (
        closes_at
        and fields.keys() & {"opens_at", "closes_at"}
        and closes_at <= max(poll.opens_at or timezone.now(), timezone.now())
    ):
        raise Invalid("invalid", _("The closing time must be in the future, and after the opening time."))
    settle_admission(poll, fields)
    kind_of(poll).complete_poll(poll)
    check_weights(poll)
    if poll.public_ballots and poll.results == Visibility.ORGANISERS:
        message = _("The rankings of this poll are published, so its results cannot be kept to the organisers.")
        raise Invalid("results_are_public", message)


def _set_questions(poll: Poll, staged: Staged) -> None:
    staged.give_to(poll)
    check_election_methods(poll)


def _set_translations(poll: Poll, fields: Mapping[str, Any]) -> None:
    if "translations" in fields:
        save_translations(poll, fields["translations"])
    check_translations(poll)


def _check_suggestions(poll: Poll, fields: Mapping[str, Any]) -> None:
    """Nobody is asked for suggestions that could never be accepted."""
    if fields.get("allow_suggestions"):
        growing_questions(poll)


def _check_changeable(poll: Poll, changes: Mapping[str, Any]) -> None:
    if poll.state == State.DRAFT:
        frozen = changes.keys() & {"questions", "kind", "currency", "secret", "access"} if poll.box.ballots else set()
        reason = _("%s cannot change, as ballots have been imported.")
    elif poll.box.takes_ballots:
        frozen = changes.keys() - CHANGEABLE_AFTER_OPENING
        reason = _("%s cannot change once the poll has opened.")
    else:
        frozen = changes.keys() - CHANGEABLE_AFTER_CLOSING
        reason = _("%s cannot change once the poll has closed.")
    if frozen:
        raise Conflict("frozen", reason % ", ".join(sorted(frozen)))
