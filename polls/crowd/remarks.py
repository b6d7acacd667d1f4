"""What workers said of items besides their order: written reasons, and that both of a pair were bad."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from polls.crowd.catalogue import Place
from polls.models import Poll
from polls.models.crowd import Assignment, Stage

REASONS_SHOWN = 5


class Reason(NamedTuple):
    text: str
    worker: str
    letter: str  # by which the worker knew the item
    verdicts: list[tuple[str, str]]  # each criterion, with the place that they gave the item


@dataclass
class Remarks:
    reasons: int = 0
    latest: list[Reason] = field(default_factory=list)
    called_bad: int = 0  # in how many judgments, under any criterion


def remarks_on(poll: Poll, items: Collection[Place]) -> dict[Place, Remarks]:
    """From the judgments that count, in two queries. A reason is about its whole task, so each item of that has it."""
    wanted, remarks = set(items), defaultdict[Place, Remarks](Remarks)
    answered = Assignment.objects.filter(job_id=poll.pk, stage=Stage.ANSWERED, worker__excluded=False)
    remarked = answered.filter(question__in={question for question, _item in wanted}).exclude(reason="", both_bad=[])
    rows = remarked.annotate(has_reason=~Q(reason="")).order_by("-answered_at")
    latest: list[tuple[Place, str]] = []
    for pk, question, shown, has_reason, both_bad in rows.values_list(
        "pk", "question", "shown", "has_reason", "both_bad"
    ):
        for place in wanted.intersection((question, item) for item in shown):
            remarks[place].called_bad += bool(both_bad)
            remarks[place].reasons += has_reason
            if has_reason and remarks[place].reasons <= REASONS_SHOWN:
                latest.append((place, pk))
    tasks = Assignment.objects.select_related("worker").in_bulk({pk for _place, pk in latest})
    for place, pk in latest:
        remarks[place].latest.append(_reason(tasks[pk], place[1], poll.setup["criteria"] or [""]))
    return dict(remarks)


def _reason(task: Assignment, item: int, criteria: list[str]) -> Reason:
    verdicts = [
        (criterion, _("both bad") if number in task.both_bad else _place_of(item, tiers))
        for number, (criterion, tiers) in enumerate(zip(criteria, task.rankings, strict=True))
    ]
    return Reason(task.reason, task.worker.external_id, ascii_uppercase[task.shown.index(item)], verdicts)


def _place_of(item: int, tiers: list[list[int]]) -> str:
    ranks = ranks_in(tiers)
    values = {
        "first": ranks[item],
        "last": ranks[item] + list(ranks.values()).count(ranks[item]) - 1,
        "all": len(ranks),
    }
    if values["first"] == values["last"]:
        return _("place %(first)d of %(all)d") % values
    return _("places %(first)d to %(last)d of %(all)d, shared") % values


def ranks_in(tiers: list[list[Any]]) -> dict[Any, int]:
    """From 1. Tied items share the first of their places."""
    ranks: dict[Any, int] = {}
    for tier in tiers:
        ranks |= dict.fromkeys(tier, len(ranks) + 1)
    return ranks
