"""Files for preference trainers such as TRL's, whose rows have a `prompt`, a `chosen` and a `rejected`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, combinations, product
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from django.db.models import F

from polls.crowd.answers import Judgment, judgments_of
from polls.crowd.display import visible_text
from polls.crowd.job import counted_estimate, estimate_of
from polls.models import Option, Poll, Question
from polls.models.crowd import Job
from tallying.engine.crowd.uncertainty import INTERVAL_REACH
from tallying.engine.document import Json
from tallying.engine.settings import Setting, number

NORMAL = NormalDist()
THRESHOLD_LIMITS = (0.5, 1)
THRESHOLD = Setting("threshold", "The least probability of a row.", 0.7, parse=number(*THRESHOLD_LIMITS))


class Examples:
    """Writes the rows of one job. They all have the same columns of the same types, or a data set could not load."""

    def __init__(self, poll: Poll) -> None:
        self.title = poll.title
        self.groups = list(poll.questions.select_related("media"))
        self.items: list[list[Option]] = [[] for _group in self.groups]
        options = Option.objects.filter(question__poll=poll).select_related("media").order_by("position")
        for placed in options.annotate(group=F("question__position")):
            self.items[placed.group].append(placed)
        every: list[Option | Question] = [*self.groups, *chain.from_iterable(self.items)]
        self.conversational = any(each.messages for each in every)
        self.has_media = any(map(_file_of, every))
        self.has_systems = any(item.system for item in chain.from_iterable(self.items))
        # By id, once: an item is in hundreds of rows.
        self.contents, self.answers = {}, {}
        for item in chain.from_iterable(self.items):
            text = visible_text(item)
            self.contents[item.id] = text, item.image_id or item.media_id or ""
            self.answers[item.id] = self._words(item, text or _file_of(item), "assistant")

    def row(self, group: Question, chosen: Option, rejected: Option) -> Json:
        row = {
            "prompt": self._words(group, group.description or group.title or self.title, "user"),
            "chosen": self.answers[chosen.id],
            "rejected": self.answers[rejected.id],
            "chosen_id": chosen.key,
            "rejected_id": rejected.key,
        }
        if self.has_systems:
            row |= {"chosen_system": chosen.system, "rejected_system": rejected.system}
        if self.has_media:
            row |= {
                "prompt_media": _file_of(group),
                "chosen_media": _file_of(chosen),
                "rejected_media": _file_of(rejected),
            }
        return row | {"group": group.title}

    def _words(self, said: Option | Question, text: str, role: str) -> str | list[Json]:
        return (said.messages or [{"role": role, "content": text}]) if self.conversational else text


class Meeting(NamedTuple):
    """Two items that were judged together, as `one` fared."""

    group: Question
    one: Option
    other: Option
    chance: float  # that it is the better
    judgments: int
    won: int
    lost: int

    def turned(self) -> "Meeting":
        return Meeting(self.group, self.other, self.one, 1 - self.chance, self.judgments, self.lost, self.won)


def pair_records(job: Job, criterion: str) -> Iterator[Json]:
    """Every strict preference of every judgment."""
    examples, workers = Examples(job.poll), estimate_of(job.poll).workers
    for judgment in _counted(job, examples, criterion):
        group, items, record = (
            examples.groups[judgment.question],
            examples.items[judgment.question],
            workers.get(judgment.worker, {}),
        )
        source: Json = {"judgment": judgment.id, "worker": judgment.worker}
        source |= {name: record.get(name) for name in ("reliability", "flagged")}
        for chosen, rejected in _preferences(judgment):
            if not (items[chosen].withdrawn or items[rejected].withdrawn):
                yield examples.row(group, items[chosen], items[rejected]) | source


def consensus_records(job: Job, criterion: str, threshold: float) -> Iterator[Json]:
    """One row for each two answers that were judged together, the way round that the estimate has them.

    Several systems may give the same answer, and a prompt may come in several groups. A trainer would see their rows
    as repeats or contradictions, so they are one, with their probabilities averaged by how often each pair met.
    """
    examples = Examples(job.poll)
    alike: dict[tuple[object, ...], list[Meeting]] = defaultdict(list)
    for meeting in _meetings(job, examples, criterion):
        one, other = examples.contents[meeting.one.id], examples.contents[meeting.other.id]
        if one != other:
            prompt = meeting.group.description or meeting.group.title, meeting.group.media_id
            alike[prompt, min(one, other), max(one, other)].append(meeting if one < other else meeting.turned())
    for meetings in alike.values():
        pooled = _pooled(meetings) if len(meetings) > 1 else meetings[0]
        pooled = pooled if pooled.chance > 0.5 else pooled.turned()
        probability = round(pooled.chance, 4)
        if probability > 0.5 and probability >= threshold:
            yield examples.row(pooled.group, pooled.one, pooled.other) | {
                "probability": probability,
                "judgments": pooled.judgments,
                "votes_chosen": pooled.won,
                "votes_rejected": pooled.lost,
            }


def _meetings(job: Job, examples: Examples, criterion: str) -> Iterator[Meeting]:
    estimate = counted_estimate(job.poll).under(criterion)
    scale = estimate.shared.get("interval_scale", 1)
    met, won = defaultdict[int, Counter[tuple[int, ...]]](Counter), defaultdict[int, Counter[tuple[int, ...]]](Counter)
    for judgment in _counted(job, examples, criterion):
        met[judgment.question].update(combinations(sorted(chain.from_iterable(judgment.ranking)), 2))
        won[judgment.question].update(_preferences(judgment))
    for at, result in enumerate(estimate.results):
        items = {
            item.position: item for item in examples.items[at] if item.key in result["scores"] and not item.withdrawn
        }
        for pair in sorted(met[at]):
            if (one := items.get(pair[0])) and (other := items.get(pair[1])):
                chance = chance_of_better(result, one.key, other.key, scale)
                yield Meeting(
                    examples.groups[at], one, other, chance, met[at][pair], won[at][pair], won[at][pair[::-1]]
                )


def _pooled(meetings: list[Meeting]) -> Meeting:
    """Under the names of the first."""
    judgments = sum(each.judgments for each in meetings)
    return meetings[0]._replace(
        chance=sum(each.chance * each.judgments for each in meetings) / judgments,
        judgments=judgments,
        won=sum(each.won for each in meetings),
        lost=sum(each.lost for each in meetings),
    )


def _counted(job: Job, examples: Examples, criterion: str) -> Iterator[Judgment]:
    """Without gold tasks, excluded workers and automated judges."""
    left_out = set(job.workers.exclude(excluded=False, automated=False).values_list("external_id", flat=True))
    return (
        each
        for each in judgments_of(job, criterion)
        if not (examples.groups[each.question].gold or each.worker in left_out)
    )


def _preferences(judgment: Judgment) -> Iterator[tuple[int, ...]]:
    return chain.from_iterable(product(*two) for two in combinations(judgment.ranking, 2))


def chance_of_better(result: Json, one: str, other: str, scale: float) -> float:
    """That `one` has the higher true score, taking the errors of the scores as normal."""
    scores, size = result["scores"], len(result["scores"])
    variances = ((scale * (result["intervals"][key][1] - scores[key]) / INTERVAL_REACH) ** 2 for key in (one, other))
    # Scores are taken about their mean, so the errors of a few are opposed to each other.
    return NORMAL.cdf((scores[one] - scores[other]) / sqrt(sum(variances) * size / (size - 1)))


def _file_of(shown: Option | Question) -> str:
    """The name under which it was uploaded. A picture from `POST pictures/` has only its id."""
    return shown.media.name if shown.media else getattr(shown, "image_id", None) or ""
