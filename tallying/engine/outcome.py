"""What a method returns, and the generic blocks with which it explains itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

# Scores closer than this, relative to their size, differ by float noise alone.
TIE_TOLERANCE = 1e-9

# How to show a cell. An "option" is a key, shown as its label; "money" is in minor units.
Style = Literal["text", "option", "number", "percent", "money"]


@dataclass(frozen=True)
class Note:
    code: str
    message: str


@dataclass(frozen=True)
class Column:
    title: str
    style: Style = "number"


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    type: str = "table"


@dataclass(frozen=True)
class Matrix:
    """A row for each option in `rows`. The columns are those same options, unless `columns` gives headings."""

    title: str
    rows: Sequence[str]
    values: ArrayLike
    columns: Sequence[str] | None = None
    style: Style = "number"
    caption: str = ""
    type: str = "matrix"


@dataclass(frozen=True)
class Round:
    totals: Mapping[str, float]
    elected: Sequence[str] = ()
    eliminated: Sequence[str] = ()
    exhausted: float = 0


@dataclass(frozen=True)
class Rounds:
    title: str
    rounds: Sequence[Round]
    quota: float | None = None
    caption: str = ""
    type: str = "rounds"


@dataclass(frozen=True)
class Graph:
    """`nodes` gives each option's size; an edge is (from, to, strength)."""

    title: str
    nodes: Mapping[str, float]
    edges: Sequence[tuple[str, str, float]]
    caption: str = ""
    type: str = "graph"


Explanation = Table | Matrix | Rounds | Graph


@dataclass
class Outcome:
    """One method's result on one question. In the result document, `details` stand beside the other fields."""

    ranking: list[list[str]] = field(default_factory=list)
    winners: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    p_best: dict[str, float] | None = None
    intervals: dict[str, tuple[float, float]] | None = None
    log_likelihood: float | None = None
    amounts: dict[str, int] | None = None
    lot: list[dict[str, Any]] | None = None
    explanations: list[Explanation] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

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

    def to_json(self) -> dict[str, Any]:
        present = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "details"}
        return plain({name: value for name, value in present.items() if value is not None} | self.details)


def tiers_by_score(scores: ArrayLike, tolerance: float = TIE_TOLERANCE) -> list[list[int]]:
    """Indices in tiers, highest score first."""
    values = np.asarray(scores, dtype=np.float64)
    order = np.argsort(-values, kind="stable")
    apart = -np.diff(values[order]) > tolerance * np.abs(values[order][:-1])
    return [sorted(tier.tolist()) for tier in np.split(order, np.flatnonzero(apart) + 1)]


def plain(value: Any) -> Any:
    """The value in JSON's own types."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if is_dataclass(value):
        return {item.name: plain(getattr(value, item.name)) for item in fields(value)}
    return value


def listed(keys: Sequence[str], most: int = 5) -> str:
    """Options for a sentence: “a”, “b” and “c”."""
    names = [f"“{key}”" for key in keys[:most]] + ([f"{len(keys) - most:,} more"] if len(keys) > most else [])
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
