"""A poll's public history, and the terms that it publishes when it opens."""

from datetime import UTC, datetime

from polls.models import Poll
from polls.models.record import Step
from tallying.engine.document import Json
from tallying.models import State
from tallying.record import commitment_to


def note_opening(poll: Poll) -> None:
    facts = {"lot_commitment": commitment_to(poll.box.lot), "closes_at": timestamp(poll.box.closes_at)}
    poll.events.create(step=Step.OPENED, facts=facts | {"official": official_methods(poll)})


def note_deadline(poll: Poll) -> None:
    poll.events.create(step=Step.DEADLINE, facts={"closes_at": timestamp(poll.box.closes_at)})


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
