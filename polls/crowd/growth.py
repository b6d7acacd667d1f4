"""Adding items, prompts and systems to a job that is under way. Nothing that has been counted is lost."""

import secrets
from collections.abc import Sequence

from django.db.models import F

from accounts.models import User
from polls.core.adding import Addition
from polls.crowd.catalogue import Catalogue, catalogue_of
from polls.crowd.gold import check_gold_blends_in
from polls.crowd.job import job_of
from polls.crowd.proposals import times_shown
from polls.models import Option, Poll
from polls.models.crowd import Job
from tallying.engine.crowd.catching_up import showings_to_catch_up
from tallying.engine.document import Json
from wording import Message


def add_items(poll: Poll, actor: User | None, questions: Sequence[Json]) -> list[Message]:
    """`questions` are as the API describes them, with a `position` for those that the job has. Returns any warning."""
    before = catalogue_of(poll)
    options = {each["position"]: each["options"] for each in questions if "position" in each}
    Addition(poll, options, [each for each in questions if "position" not in each]).store(actor)
    catalogue = catalogue_of(poll)
    outgrown = sum(before.gold_size(each) > 0 and not catalogue.gold_size(each) for each in before.gold)
    return [Message("gold-outgrown", count=outgrown)] if outgrown else []


def set_catching_up(poll: Poll, added: Sequence[Option]) -> None:
    """Each goes first until it has been shown as often as the others have."""
    catalogue, real = catalogue_of(poll), [option for option in added if not option.question.gold]
    shown = times_shown(job_of(poll), catalogue)
    seen = [shown[question][at] for question in catalogue.real for at in catalogue.standing[question]]
    for option, times in zip(real, showings_to_catch_up(seen, len(real), secrets.randbits(64)), strict=True):
        option.catch_up = times


def take_in(poll: Poll, added: Sequence[Option]) -> None:
    """The job is left without a stock of tasks, so the upkeep plans theirs at once."""
    if poll.questions.exclude(gold=[]).exists():
        first_new = min((option.question.position for option in added if not option.position), default=None)
        # Not the shared catalogue, which would outlive a refusal.
        catalogue = Catalogue(poll.box_id, poll.setup["items_per_task"])
        check_gold_blends_in(poll, catalogue, first=len(catalogue.keys) if first_new is None else first_new)
    behind = sum(option.catch_up > 0 for option in added)
    Job.objects.filter(pk=poll.pk).update(settling=False, catching_up=F("catching_up") + behind)
