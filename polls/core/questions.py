"""Turns an organiser's description of questions into checked rows.

A description is the API's own JSON for a question, with its values already of the right types.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from accounts.refusals import Invalid
from polls.core.kind import Kind
from polls.core.kinds import kind_of
from polls.core.layout import Built, count_settings, stored_questions
from polls.core.money import AMOUNT_SETTINGS, to_major, to_minor
from polls.core.rulebooks import key_of, under_rulebook
from polls.core.suitability import check_money_is_used, check_suitable, counts_answers, counts_ties
from polls.models import Answer, Option, Picture, Poll, Question
from polls.models.media import Media
from polls.models.poll import MAX_POINTS, MAX_RATING, Content
from tallying.engine import CountError
from tallying.engine.document import Json
from tallying.engine.methods.motion import METHOD as MOTION
from tallying.engine.names import fold, tidy
from tallying.engine.profile import MAX_OPTIONS_ON_ONE_BALLOT
from tallying.engine.registry import get_method
from tallying.engine.rules.seats import REOPEN

PLAIN_FIELDS = (
    "title",
    "description",
    "answer",
    "unranked",
    "allow_ties",
    "allow_no_opinion",
    "allow_abstain",
    "min_ranks",
    "max_ranks",
    "points",
    "lowest_rating",
    "highest_rating",
    "seats",
    "rulebook",
    "within_budget",
    "district",
    "settings",
    "gold",
    "category",
    "messages",
)
MONEY_FIELDS = tuple(AMOUNT_SETTINGS)
# The count takes these from the question's own fields, so that they cannot disagree.
DERIVED_SETTINGS = frozenset(
    {"seats", "budget", "decimals", "costs", "floors", "caps", "vote", "max_ranks", "district"}
)


def build_questions(poll: Poll, descriptions: Sequence[Mapping[str, Any]], first: int = 0) -> list[Built]:
    """Unsaved rows, from the position `first`. Raises Invalid, naming the question and the fault."""
    kind = kind_of(poll)
    if first + len(descriptions) > kind.max_questions:
        raise Invalid(
            "too_many_questions", _("A poll can have at most %(most)d questions.") % {"most": kind.max_questions}
        )
    check_option_count(kind, sum(len(description.get("options", ())) for description in descriptions))
    pictures, built = _pictures_of(poll), []
    for position, description in enumerate(descriptions, first):
        try:
            built.append(_build(poll, position, description, pictures))
        except Invalid as fault:
            raise in_question(fault, position, first + len(descriptions)) from None
    check_content(poll, [row for question, options in built for row in (question, *options)])
    return built


def build_options(poll: Poll, stored: Sequence[Built], descriptions: Mapping[int, Sequence[Any]]) -> list[Option]:
    """Unsaved rows, for the ends of the questions at these positions. Raises Invalid. `check_content` is to come."""
    kind, pictures = kind_of(poll), _pictures_of(poll)
    built: list[Option] = []
    for position, given in descriptions.items():
        question, old = stored[position]
        try:
            new = [_option(question, *each, pictures) for each in enumerate(given, len(old))]
            _check_distinct(old + new, kind)
            standing = [option for option in old + new if not option.withdrawn]
            kind.check_question(poll, question, standing)
            check_money_is_used(question, standing)
            check_methods(poll, question, old + new)
        except Invalid as fault:
            raise in_question(fault, position, len(stored)) from None
        built += new
    return built


def check_option_count(kind: Kind, options: int) -> None:
    if options > kind.max_options:
        raise Invalid("too_many_options", _("A poll can have at most %(most)d options.") % {"most": kind.max_options})


def describe_question(poll: Poll, question: Question, stored: Sequence[Option]) -> Json:
    """The description from which `build_questions` would make this question again."""
    options = [
        {"key": option.key, "label": option.label, "description": option.description, "image": option.image_id}
        | {field: to_major(getattr(option, field), poll.currency) for field in MONEY_FIELDS}
        | {"messages": option.messages, "media": option.media_id, "empty": option.empty}
        | {"system": option.system, "category": option.category, "author": option.author, "withdrawn": option.withdrawn}
        for option in stored
    ]
    return {field: getattr(question, field) for field in PLAIN_FIELDS} | {
        "media": question.media_id,
        "official": question.official,
        "official_chosen": question.official_chosen,
        "methods": question.methods,
        "budget": to_major(question.budget, poll.currency),
        "options": options,
    }


def settle_rules(poll: Poll) -> None:
    """Before a draft opens. One from an earlier release may hold a rule that could not be saved today."""
    if changed := _with_outdated_rules(poll):
        Question.objects.bulk_update(changed, ["methods", "allow_ties"])
        kind_of(poll).lay_out(poll)


def has_settled_rules(poll: Poll) -> bool:
    """It reads every option, so a large poll is asked before the lock."""
    try:
        return not _with_outdated_rules(poll)
    except Invalid:
        return False


def _with_outdated_rules(poll: Poll) -> list[Question]:
    """Unsaved, with their rules brought up to date."""
    kind, questions, changed = kind_of(poll), stored_questions(poll), []
    for question, options in questions:
        before = question.methods, question.allow_ties
        usual = kind.default_methods(question, options, count_settings(poll, question, options))
        if not question.official_chosen:
            question.methods = list(dict.fromkeys([usual[0], *question.methods]))
        _withhold_ties(question)
        try:
            check_suitable(question, options, usual[0])
        except Invalid as fault:
            raise in_question(fault, question.position, len(questions)) from None
        if (question.methods, question.allow_ties) != before:
            changed.append(question)
    return changed


def check_methods(poll: Poll, question: Question, options: Sequence[Option]) -> None:
    """A method that is asked for more than it can take says so now, not at the count."""
    keys, settings = [option.key for option in options], count_settings(poll, question, options)
    try:
        methods = [get_method(name) for name in question.methods]
        for method in methods:
            method.prepare(keys, question.shape, settings)
    except CountError as error:
        raise Invalid("invalid_method", error.reason) from None
    if methods[0].picks == "nothing":
        raise Invalid(
            "invalid_method", _("%(method)s picks no winner, so it cannot be official.") % {"method": methods[0].name}
        )
    known = {setting.name for method in methods for setting in method.settings} - DERIVED_SETTINGS
    if unknown := question.settings.keys() - known:
        raise Invalid(
            "unknown_setting", _("No method of this question has a setting “%(name)s”.") % {"name": min(unknown)[:80]}
        )


def check_fields(row: Model, exclude: Iterable[str]) -> None:
    """Lengths, choices and ranges, as the model declares them."""
    try:
        row.clean_fields(exclude=set(exclude))
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        label = getattr(row._meta.get_field(name), "verbose_name", name)
        raise Invalid("invalid", f"{capfirst(label)}: {messages[0]}") from None


def in_question(fault: Invalid, position: int, questions: int) -> Invalid:
    if questions == 1:
        return fault
    return Invalid(fault.code, _("Question %(number)d: %(fault)s") % {"number": position + 1, "fault": fault.detail})


def _build(poll: Poll, position: int, description: Mapping[str, Any], pictures: set[str]) -> Built:
    kind = kind_of(poll)
    description = under_rulebook(kind.complete_question(description), kind.rulebooks)
    given = {field: description[field] for field in PLAIN_FIELDS if description.get(field) is not None}
    defaults = {"answer": kind.answers[0], "allow_abstain": not given.get("min_ranks")}
    question = Question(poll=poll, position=position, **(defaults | given))
    question.budget = to_minor(description.get("budget"), poll.currency)
    question.district = tidy(question.district)
    question.media_id = description.get("media") or None
    check_fields(question, exclude=["poll", "media"])
    options = [_option(question, *each, pictures) for each in enumerate(description.get("options", ()))]
    _check_distinct(options, kind)
    _check_rules(question, len(options), kind.answers)
    kind.check_question(poll, question, options)
    check_money_is_used(question, options)

    usual = kind.default_methods(question, options, count_settings(poll, question, options))
    # Rules that rank options have nothing to say of a motion.
    listed = description.get("methods") or ([MOTION.name] if description.get("official") == MOTION.name else usual)
    # An `official` that is given but empty asks for the default, whatever is listed beside it.
    chosen = description["official"] if "official" in description else _implied(question, options, listed, usual[0])
    question.official_chosen = bool(chosen)
    question.methods = list(dict.fromkeys([chosen or usual[0], *kind.always_counted(question), *listed]))
    kind.complete_methods(question, options)
    check_methods(poll, question, options)
    if "allow_ties" not in given:
        _withhold_ties(question)
    check_suitable(question, options, usual[0])
    return question, options


def _implied(question: Question, options: Sequence[Option], listed: Sequence[str], usual: str) -> str | None:
    """A list that leaves out both the default and Markov replaces them: its first method that can decide does."""
    if usual in listed or "markov" in listed:
        return None
    deciding = (name for name in listed if kind_of(question.poll).may_decide(name, options))
    return next((name for name in deciding if counts_answers(name, question.answer, question.max_ranks)), None)


def _withhold_ties(question: Question) -> None:
    if question.answer == Answer.RANKING and not counts_ties(question):
        question.allow_ties = False


def _pictures_of(poll: Poll) -> set[str]:
    return set(Picture.objects.filter(organisation_id=poll.organisation_id).values_list("pk", flat=True))


def _option(question: Question, position: int, given: str | Mapping[str, Any], pictures: set[str]) -> Option:
    fields: Mapping[str, Any] = {"key": given} if isinstance(given, str) else given
    key, label = key_of(given), tidy(fields.get("label") or "")
    if not key:
        raise Invalid("invalid_option", _("Option %(number)d has no name.") % {"number": position + 1})
    if fields.get("image") and fields["image"] not in pictures:
        raise Invalid(
            "invalid_option", _("The image of “%(option)s” is not the id of an uploaded picture.") % {"option": key}
        )
    option = Option(
        question=question,
        position=position,
        key=key,
        label=label or key,
        description=fields.get("description") or "",
        category=tidy(fields.get("category") or ""),
        system=tidy(fields.get("system") or ""),
        author=tidy(fields.get("author") or ""),
        image_id=fields.get("image") or None,
        messages=fields.get("messages") or [],
        media_id=fields.get("media") or None,
        empty=bool(fields.get("empty")),
        **{field: to_minor(fields.get(field), question.poll.currency) for field in MONEY_FIELDS},
    )
    check_fields(option, exclude=["question", "image", "media"])
    return option


def check_content(poll: Poll, rows: Sequence[Content]) -> None:
    if not kind_of(poll).shows_content:
        if any(row.messages or row.media_id or getattr(row, "empty", False) for row in rows):
            raise Invalid("invalid_option", _("This kind of poll shows no messages, media or empty options."))
    elif named := {row.media_id for row in rows if row.media_id}:
        stored = Media.objects.filter(organisation_id=poll.organisation_id).exclude(parts={})
        if not named.issubset(stored.values_list("pk", flat=True)):
            raise Invalid("invalid_media", _("Some of the media was never uploaded, or has been erased."))


def _check_distinct(options: Sequence[Option], kind: Kind) -> None:
    if len(options) < 2:
        raise Invalid("too_few_options", _("Give at least two options."))
    for field in ("key", "label") if kind.distinct_labels else ("key",):
        first: dict[str, Option] = {}
        for option in options:
            clash = first.setdefault(fold(getattr(option, field)), option)
            # Projects in real budgets do share names; their descriptions or costs tell them apart.
            alike = field == "key" or (clash.description, clash.cost) == (option.description, option.cost)
            if clash is not option and alike and (field == "key" or clash.image_id == option.image_id):
                message = _("“%(first)s” and “%(second)s” are the same option. Keep one, or rename one.")
                raise Invalid(
                    "duplicate_option", message % {"first": getattr(clash, field), "second": getattr(option, field)}
                )


def _check_rules(question: Question, options: int, answers: Sequence[Answer]) -> None:
    # A seat for which too few stand can stay vacant.
    most_seats = MAX_OPTIONS_ON_ONE_BALLOT if question.settings.get(REOPEN.name) else options
    faults = [
        (question.answer not in answers, _("This kind of poll takes these answers: %s.") % ", ".join(answers)),
        (question.min_ranks > options, _("Voters cannot rank more options than there are.")),
        (question.max_ranks == 0, _("Voters must be able to rank at least one option.")),
        (question.min_ranks > (question.max_ranks or options), _("The least number of ranks is above the most.")),
        (not 1 <= question.seats <= most_seats, _("There must be at least one seat, and no more seats than options.")),
        (not 1 <= question.points <= MAX_POINTS, _("Voters can have from 1 to %s points.") % f"{MAX_POINTS:,}"),
        (
            not -MAX_RATING <= question.lowest_rating < question.highest_rating <= MAX_RATING,
            _("The lowest rating must be below the highest, and both between -%(most)d and %(most)d.")
            % {"most": MAX_RATING},
        ),
    ]
    for found, message in faults:
        if found:
            raise Invalid("invalid_question", message)
