"""The counting methods. Each is one module in `methods/` that defines `METHOD`."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, Literal

from tallying.engine import methods
from tallying.engine.ballot import Shape
from tallying.engine.errors import CountError
from tallying.engine.lot import Lot
from tallying.engine.outcome import Outcome
from tallying.engine.profile import MAX_OPTIONS, MAX_OPTIONS_ON_ONE_BALLOT
from tallying.engine.rules.seats import DEPARTED, ONE_WINNER, REFILLED, SEATING, SEATS, Seating
from tallying.engine.settings import Setting, names, read_settings
from wording.language import gettext_noop

# What a ballot can say. A "ranking" has no ties; a method that also counts "ties" takes any ranking.
Answers = frozenset[Literal["ranking", "ties", "approval", "pairs", "points", "ratings"]]
ANY_ORDER: Answers = frozenset({"ranking", "ties", "approval", "pairs"})


@dataclass
class Context:
    """What a method gets besides ballots and settings. `previous` is its last result here, to start a fit from."""

    lot: Lot = field(default_factory=Lot)
    previous: Mapping[str, Any] | None = None
    seating: Seating = field(default_factory=Seating)
    rough: bool = False  # a live result among many, for which a sampler may take fewer draws


@dataclass
class JointOutcome:
    """From a method that counts all questions together. `shared` goes to the top of the result document."""

    outcomes: Sequence[Outcome]
    shared: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Method:
    """`run(data, context, **settings)` gets a Totals, a Profile or an Election, as `reads` says.

    It returns an Outcome, or a JointOutcome for an Election. It is not called when all ballots are blank.
    """

    name: str
    title: str
    summary: str  # one sentence, for an organiser choosing a method
    run: Callable[..., Any]
    reads: Literal["totals", "profile", "election"] = "profile"
    quick: bool = False  # runs beside the running totals, so it must read those and take milliseconds
    shapes: tuple[Shape, ...] = ("ranking", "pairs", "points", "ratings")
    # Of other answers it drops a part, such as all after a tie or the size of the points, so it cannot decide those.
    counts_whole: Answers = ANY_ORDER
    max_options: int = MAX_OPTIONS_ON_ONE_BALLOT
    settings: tuple[Setting, ...] = ()
    axioms: frozenset[str] = frozenset()  # the contract suite holds the method to these
    score_title: str = gettext_noop("Score")
    score_style: Literal["number", "percent"] = "number"
    scores_count_options: bool = False  # a score is only the number of options below, and says nothing of a lead
    # "winner": one office; "set": it can elect several; "verdict": it carries a motion or not;
    # "nothing": an analysis, which cannot be official.
    picks: Literal["winner", "set", "verdict", "nothing"] = "winner"
    sees_uncompared: bool = False  # otherwise options that were never compared are taken out first
    # An option neither gains nor loses by the number of ballots that never saw it, so one can be added during a vote.
    allows_for_unseen: bool = False
    check: Callable[..., None] | None = None  # (options, **settings): refuses what can never be counted

    def __post_init__(self) -> None:
        assert self.reads == "totals" or not self.quick
        assert self.max_options <= MAX_OPTIONS

    def fills_seats(self, result: Mapping[str, Any]) -> bool:
        """Whether the result's `winners` are all elected. Otherwise they tie for one office."""
        return "vacant" in result or (self.picks == "set" and result.get("seats") != 1)

    def answers_counted(self, given: Mapping[str, Any]) -> Answers:
        """`counts_whole`, under these settings."""
        splits = any(
            each.name == "equal_ranks" and each.read(given.get(each.name)) == "split" for each in self.settings
        )
        return self.counts_whole | {"ties"} if splits else self.counts_whole

    def seating(self, options: Sequence[str], given: Mapping[str, Any]) -> Seating:
        """Raises CountError unless some outcome could meet the terms."""
        if SEATS not in self.settings:
            return Seating()
        if self.picks == "winner" and given.get(ONE_WINNER):
            given = {**given, SEATS.name: 1}
        settings = read_settings((*self.settings, REFILLED), given)
        return Seating.of(options, settings, names(given.get(DEPARTED, ())))

    def prepare(self, options: Sequence[str], shape: Shape, given: Mapping[str, Any]) -> dict[str, Any]:
        """The settings for `run`, for such a question. Raises CountError if it cannot take the question."""
        if shape not in self.shapes:
            raise CountError("wrong-shape", method=self.name, shapes=list(self.shapes), shape=shape)
        if len(options) > self.max_options:
            raise CountError("method-too-small", method=self.name, limit=self.max_options, options=len(options))
        settings = read_settings((each for each in self.settings if each not in SEATING), given)
        self.seating(options, given)
        if self.check:
            self.check(options, **settings)
        return settings


@cache
def method_names() -> tuple[str, ...]:
    return tuple(sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(methods.__path__)))


def get_method(name: str) -> Method:
    # Imported on demand: `tally` and the web process should not pay for solvers that they never call.
    if name not in method_names():
        raise CountError("unknown-method", name=name, known=list(method_names()))
    return import_module(f"{methods.__name__}.{name.replace('-', '_')}").METHOD


def all_methods() -> list[Method]:
    return [get_method(name) for name in method_names()]
