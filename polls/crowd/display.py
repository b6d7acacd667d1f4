"""A task as its worker sees it: with no item's key, and nothing that tells gold from the rest."""

from string import ascii_uppercase
from typing import NamedTuple

from accounts.credentials import digest
from polls.crowd import statements
from polls.crowd.catalogue import catalogue_of
from polls.models import Option, Poll, Question
from polls.models.crowd import Assignment
from polls.models.media import Media
from tallying.engine.names import fold


class Display(NamedTuple):
    """Unsaved rows, for the widgets and the answer reader. The options are in the order shown."""

    prompt: str
    question: Question
    options: list[Option]


def display_of(poll: Poll, assignment: Assignment) -> Display:
    catalogue, (_no_prompt, question, options) = catalogue_of(poll), outline_of(poll, assignment)
    # Where the real questions all read the same, gold has their words unless it has a prompt.
    lender = catalogue.real[0] if assignment.question in catalogue.gold and catalogue.has_one_prompt else None
    asked = statements.questions_at(poll.pk, {assignment.question, assignment.question if lender is None else lender})
    own = asked[assignment.question]
    worded = own if own.description or lender is None else asked[lender]
    question.description, question.messages = worded.description or worded.title, worded.messages
    items = statements.options_at(own, assignment.shown)
    media = _media_of([own, *items.values()])
    question.media = media.get(own.media_id)
    for letter, option in zip(ascii_uppercase, options, strict=False):
        item = items[option.position]
        option.label, option.description, option.messages = _label_of(item) or letter, item.description, item.messages
        option.image_id, option.media = item.image_id, media.get(item.media_id)
        option.empty = not (visible_text(item).strip() or item.image_id or item.media_id)
    return Display(question.description, question, options)


def outline_of(poll: Poll, assignment: Assignment) -> Display:
    """Without any words or media, which reading an answer does not need. Each item is labelled with its key."""
    allow_ties = poll.setup["allow_ties"] and catalogue_of(poll).allows_ties(assignment.question)
    question = Question(poll=poll, allow_ties=allow_ties, allow_abstain=False, min_ranks=len(assignment.shown))
    keys = {position: digest(f"{assignment.pk} {place}")[:12] for place, position in enumerate(assignment.shown)}
    return Display("", question, [Option(position=position, key=key, label=key) for position, key in keys.items()])


def visible_label(key: str, label: str, system: str, has_content: bool) -> str:
    """Never the item's system. A label that repeats the key names its source too, unless there is nothing else."""
    return "" if (label == key and has_content) or fold(label) == fold(system) else label


def visible_text(option: Option) -> str:
    """All that a worker reads of the item."""
    return "\n\n".join(filter(None, [_label_of(option), option.description]))


def _label_of(option: Option) -> str:
    has_content = bool(option.description or option.image_id or option.media_id or option.empty)
    return visible_label(option.key, option.label, option.system, has_content)


def _media_of(shown: list[Question | Option]) -> dict[str | None, Media]:
    ids = [each.media_id for each in shown if each.media_id]
    return Media.objects.in_bulk(ids) if ids else {}
