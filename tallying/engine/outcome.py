"""What a method returns, and the generic blocks with which it explains itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from tallying.engine.arrays import Flags, Indices
from wording import Message, Words

# Scores closer than this, relative to their size, differ by float noise alone.
TIE_TOLERANCE = 1e-9

# How to show a cell. An "option" is a key, shown as its label; "money" is in minor units.
Style = Literal["text", "option", "number", "percent", "money"]
# In a result document these fields are in English, and `messages` beside them has their facts.
TEXT_FIELDS = ("error", "missed", "loss_title", "title", "caption", "columns", "rows", "steps")
SCALARS = frozenset({str, int, float, bool, type(None)})


@dataclass(frozen=True)
class Column:
    title: Message
    style: Style = "number"


def heading(case: str, style: Style = "number", **params: Any) -> Column:
    return Column(Message("heading", case=case, **params), style)


@dataclass(frozen=True)
class Table:
    title: Message
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    caption: Message | Literal[""] = ""
    type: str = "table"


@dataclass(frozen=True)
class Matrix:
    """A row for each option in `rows`. The columns are those same options, unless `columns` gives headings."""

    title: Message
    rows: Sequence[str]
    values: ArrayLike
    columns: Sequence[str] | None = None
    style: Style = "number"
    caption: Message | Literal[""] = ""
    type: str = "matrix"


@dataclass(frozen=True)
class Round:
    totals: Mapping[str, float]
    elected: Sequence[str] = ()
    eliminated: Sequence[str] = ()
    exhausted: float = 0
    quota: float | None = None
    keep: Mapping[str, float] | None = None  # Meek's keep values, for those who keep less than all


@dataclass(frozen=True)
class Rounds:
    """A count's sheet. `quota` is the first round's, and `steps` say by round how its totals came about."""

    title: Message
    rounds: Sequence[Round]
    quota: float | None = None
    caption: Message | Literal[""] = ""
    steps: Sequence[Sequence[Message]] = ()
    type: str = "rounds"


@dataclass(frozen=True)
class Graph:
    """`nodes` gives each option's size; an edge is (from, to, strength)."""

    title: Message
    nodes: Mapping[str, float]
    edges: Sequence[tuple[str, str, float]]
    caption: Message | Literal[""] = ""
    type: str = "graph"


Explanation = Table | Matrix | Rounds | Graph


@dataclass
class Outcome:
    """One method's result on one question. In the result document, `details` stand beside the other fields."""

    ranking: list[list[str]] = field(default_factory=list)
    winners: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    notes: list[Message] = field(default_factory=list)
    p_best: dict[str, float] | None = None
    intervals: dict[str, tuple[float, float]] | None = None
    log_likelihood: float | None = None
    amounts: dict[str, int] | None = None
    lot: list[dict[str, Any]] | None = None
    explanations: list[Explanation] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    words: Words = field(default_factory=Words, compare=False, repr=False)

    @classmethod
    def from_scores(
        cls, options: Sequence[str], scores: ArrayLike, *, tolerance: float = TIE_TOLERANCE, **others: Any
    ) -> "Outcome":
        """Ranks by score, highest first. Options that tie get exactly the same score."""
        values = np.array(scores, dtype=np.float64)
        tiers = tiers_by_score(values, tolerance)
        for tier in tiers:
            values[tier] = np.sort(values[tier])[len(tier) // 2]
        ranking = [[options[index] for index in tier] for tier in tiers]
        ordered = {options[index]: float(values[index]) for tier in tiers for index in tier}
        return cls(ranking=ranking, winners=list(ranking[0]), scores=ordered, **others)

    @classmethod
    def from_tiers(cls, options: Sequence[str], tiers: Sequence[Sequence[int]], **others: Any) -> "Outcome":
        """For a method that gives only an order. An option's score is the number of options below it."""
        scores, below = np.zeros(len(options)), len(options)
        for tier in tiers:
            below -= len(tier)
            scores[list(tier)] = below
        return cls.from_scores(options, scores, **others)

    def about(self, words: Words) -> "Outcome":
        """With its English in one question's labels, currency and vocabulary."""
        return replace(self, notes=[note.about(words) for note in self.notes], words=words)

    def to_json(self) -> dict[str, Any]:
        stated = {name: value for name, value in vars(self).items() if name not in ("details", "words")}
        stated["notes"] = [note.to_json(self.words) for note in self.notes]
        stated["explanations"] = []  # only to keep its place, or the blocks would be gone through twice
        present = {name: value for name, value in stated.items() if value is not None}
        explanations = [with_english(vars(block), self.words) for block in self.explanations]
        return with_english(present | self.details, self.words) | {"explanations": explanations}


def tiers_by_score(scores: ArrayLike, tolerance: float = TIE_TOLERANCE) -> list[list[int]]:
    """Indices in tiers, highest score first."""
    values = np.asarray(scores, dtype=np.float64)
    order = np.argsort(-values, kind="stable")
    ordered = values[order]
    apart = ordered[:-1] - ordered[1:] > tolerance * np.abs(ordered[:-1])
    return split_into_tiers(order, apart)


def split_into_tiers(order: Indices, apart: Flags) -> list[list[int]]:
    """`apart` says of each neighbour in `order` whether a new tier begins there."""
    indices, starts = order.tolist(), (apart.nonzero()[0] + 1).tolist()
    return [sorted(indices[start:end]) for start, end in pairwise([0, *starts, len(indices)])]


def with_english(entry: Mapping[str, Any], words: Words) -> dict[str, Any]:
    """A part of a result document as JSON: its messages in English, and the same fields as facts under `messages`."""
    english = plain(entry, words.english)
    facts = {name: plain(entry[name]) for name in TEXT_FIELDS if name in entry}
    messages = {name: each for name, each in facts.items() if each != english[name]}
    return english | {"messages": messages} if messages else english


def with_facts(entry: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse, for `Words.say`. A result of format 1 has no facts, and keeps its English."""
    return {**entry, **entry.get("messages", {})}


def plain(value: Any, say: Callable[[Message], str] | None = None) -> Any:
    """The value in JSON's own types. A message becomes its facts, or what `say` makes of it."""
    if type(value) in SCALARS:
        return value
    if isinstance(value, Message):
        return say(value) if say else plain(value.facts)
    if isinstance(value, (list, tuple)):
        # Grids have thousands of cells, which are quicker checked than visited.
        return list(value) if SCALARS.issuperset(map(type, value)) else [plain(item, say) for item in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return value if isinstance(value, str) else value.tolist()
    if not isinstance(value, dict) and is_dataclass(value):
        value = vars(value)
    if isinstance(value, (dict, Mapping)):
        return {key: item if type(item) in SCALARS else plain(item, say) for key, item in value.items()}
    return value
