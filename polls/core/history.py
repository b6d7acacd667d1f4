"""A poll's public history, and the terms that it publishes when it opens."""

from datetime import UTC, datetime

from polls.models import Poll
from polls.models.record import Step
from tallying.engine.document import Json
from tallying.engine.rules.thresholds import ROLL
from tallying.models import State
from tallying.record import commitment_to
from tallying.record.opening import terms_in


def note_opening(poll: Poll) -> None:
    facts: Json = {"lot_commitment": commitment_to(poll.box.lot), "closes_at": timestamp(poll.box.closes_at)}
    roll = {"voters": poll.voters.count()} if poll.has_roll else {}
    if rules := _rules_to_publish(poll):
        facts["rules"] = rules
    poll.events.create(step=Step.OPENED, facts=facts | {"official": official_methods(poll)} | roll)


def _rules_to_publish(poll: Poll) -> list[Json]:
    """A roll may grow until the close, so its size is a term only where the organiser stated it."""
    published = []
    questions = poll.questions.values_list("position", "rulebook", "settings", named=True)
    for question, layout in zip(questions, poll.box.layout.questions, strict=True):
        if poll.has_roll or question.rulebook or terms_in(question.settings):
            settings = terms_in(layout["settings"] | {ROLL.name: question.settings.get(ROLL.name)})
            published.append({"question": question.position, "rulebook": question.rulebook, "settings": settings})
    return published


def note_deadline(poll: Poll) -> None:
    poll.events.create(step=Step.DEADLINE, facts={"closes_at": timestamp(poll.box.closes_at)})


def note_rewording(poll: Poll, before: Json) -> None:
    """The title may be the question itself, so what earlier voters read stays on show."""
    if was := {name: before[name] for name in ("title", "description") if before[name] != getattr(poll, name)}:
        poll.events.create(step=Step.REWORDED, facts={"was": was})


def history_of(poll: Poll) -> list[Json]:
    return [{"step": event.step, "at": timestamp(event.at)} | event.facts for event in poll.events.all()]


def lot_of(poll: Poll) -> Json:
    """The commitment is the one stored at the opening, so a lot that was changed since would not fit it."""
    opening = poll.events.filter(step=Step.OPENED).first()
    revealed = poll.state == State.CLOSED or poll.events.filter(step=Step.CLOSED).exists()
    return {
        "commitment": opening.facts["lot_commitment"] if opening else commitment_to(poll.box.lot),
        "value": poll.box.lot if revealed else None,
    }


def official_methods(poll: Poll) -> list[str]:
    return [methods[0] for methods in poll.questions.values_list("methods", flat=True)]


def is_erased(poll: Poll) -> bool:
    return poll.events.filter(step=Step.ERASED).exists()


def timestamp(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None
