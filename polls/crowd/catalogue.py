"""Which tasks a job can ask. It is kept in memory, so that handing one out costs the same for any number of items."""

import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, combinations
from typing import NamedTuple, Self

from polls.models import Option, Poll, Question
from tallying.engine.crowd.tasks import MIN_SIZE
from tallying.engine.defaults import LEADERBOARD
from tallying.engine.names import fold
from tallying.models import Layout

RANDOM_TRIES = 8

Place = tuple[int, int]  # the positions of an item's question, and of the item in it


class Pick(NamedTuple):
    """A task: a question and some of its options, by position, in the order to show them."""

    question: int
    shown: list[int]

    @classmethod
    def shuffled(cls, question: int, options: Sequence[int]) -> Self:
        return cls(question, random.sample(options, len(options)))

    @classmethod
    def with_signature(cls, signature: str) -> Self:
        question, _colon, options = signature.partition(":")
        return cls.shuffled(int(question), list(map(int, options.split(","))))

    @property
    def signature(self) -> str:
        return f"{self.question}:{','.join(map(str, sorted(self.shown)))}"

    def shows_any(self, items: Collection[Place]) -> bool:
        return any((self.question, option) in items for option in self.shown)

    def fields(self) -> dict[str, object]:
        return self._asdict() | {"signature": self.signature}


class Catalogue:
    def __init__(self, box_id: int, items_per_task: int) -> None:
        self.box_id, self.size = box_id, items_per_task
        self.titles: list[str] = []
        self.keys: list[list[str]] = []  # by question and position
        self.standing: list[list[int]] = []  # by question: the positions of options that have not been withdrawn
        self.systems: list[dict[str, str]] = []  # by question and key
        self.aim = ""
        self.real: list[int] = []
        self.gold: list[int] = []
        for position, layout in enumerate(Layout.objects.get(box_id=box_id).questions):
            withdrawn = set(layout["withdrawn"])
            self.titles.append(layout["title"])
            self.keys.append(layout["options"])
            self.standing.append([at for at, key in enumerate(layout["options"]) if key not in withdrawn])
            self.systems.append(layout.get("systems", {}))
            self.aim = layout["settings"].get("aim", "")
            (self.gold if layout["gold"] else self.real).append(position)

    @cached_property
    def task_sizes(self) -> set[int]:
        return {self._size_of(question) for question in self.real}

    @cached_property
    def system_count(self) -> int:
        return len({system for question in self.real for system in self.systems[question].values()})

    @property
    def has_leaderboard(self) -> bool:
        """Under that aim, the items of a single pool that name no system are the systems themselves."""
        return self.system_count > 1 or (self.aim == LEADERBOARD and len(self.real) == 1 and not self.system_count)

    @cached_property
    def has_one_prompt(self) -> bool:
        """Whether all real tasks are shown under the same words, which a gold task can then borrow."""
        real = Question.objects.filter(poll__box=self.box_id, gold=[])
        return len({prompt or title for prompt, title in real.values_list("description", "title")}) == 1

    @cached_property
    def _without_ties(self) -> set[int]:
        strict = Question.objects.filter(poll__box=self.box_id, allow_ties=False)
        return set(strict.values_list("position", flat=True))

    def allows_ties(self, question: int) -> bool:
        """Gold has the rules of a real question."""
        return (self.real[0] if question in self.gold else question) not in self._without_ties

    @cached_property
    def _by_author(self) -> dict[str, set[Place]]:
        authored = Option.objects.filter(question__poll__box=self.box_id).exclude(author="")
        items = defaultdict(set)
        for authors, question, position in authored.values_list("author", "question__position", "position"):
            # Whole too, as an id may hold a comma.
            for author in {authors, *re.split("[,;]", authors)}:
                items[fold(author)].add((question, position))
        return dict(items)

    def written_by(self, external_id: str) -> Collection[Place]:
        return self._by_author.get(fold(external_id), ())

    def stands(self, pick: Pick) -> bool:
        return set(pick.shown).issubset(self.standing[pick.question])

    def gold_size(self, question: int) -> int:
        """As many items as some real task has, or 0 if this gold question has too few for that."""
        return max((size for size in self.task_sizes if size <= len(self.standing[question])), default=0)

    def any_task(self, had: Collection[str], own: Collection[Place] = ()) -> Pick | None:
        """A random task whose signature was not `had`, without the `own` items. None only if there is no such task."""
        picks = chain.from_iterable(self._tasks_of(question, own) for question in _from_random_start(self.real))
        return next((pick for pick in picks if pick.signature not in had), None)

    def gold_task(self, had: Collection[str], own: Collection[Place]) -> Pick | None:
        """From a gold question that the worker has not met, as meeting its items again would give it away."""
        met = {int(signature.partition(":")[0]) for signature in had} | {question for question, _item in own}
        for question in _from_random_start(self.gold):
            if question not in met and (size := self.gold_size(question)):
                return Pick(question, random.sample(self.standing[question], size))
        return None

    def _size_of(self, question: int) -> int:
        return min(self.size, len(self.standing[question]))

    def _tasks_of(self, question: int, own: Collection[Place]) -> Iterator[Pick]:
        options = self.standing[question]
        if own:
            options = [option for option in options if (question, option) not in own]
        size = max(min(self.size, len(options)), MIN_SIZE)
        for _ in range(RANDOM_TRIES if len(options) > size else 0):
            yield Pick(question, random.sample(options, size))
        for chosen in combinations(options, size):
            yield Pick.shuffled(question, chosen)


def catalogue_of(poll: Poll) -> Catalogue:
    return _catalogue(poll.pk, poll.box_id, poll.box.rebuilt_at, poll.setup["items_per_task"])


@lru_cache(maxsize=32)
def _catalogue(poll_id: str, box_id: int, rebuilt_at: int, items_per_task: int) -> Catalogue:
    """Every change to the questions moves the box's `rebuilt_at`, so an entry is never stale."""
    return Catalogue(box_id, items_per_task)


def _from_random_start(questions: Sequence[int]) -> Iterator[int]:
    start = random.randrange(len(questions) or 1)
    return (questions[(start + step) % len(questions)] for step in range(len(questions)))
