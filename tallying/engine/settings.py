"""Declared settings of methods and file readers. A value may come as text, from `--set`, or as JSON."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tallying.engine.errors import CountError


@dataclass(frozen=True)
class Setting:
    """`parse` raises ValueError with what the value must be: "a whole number from 1 to 9"."""

    name: str
    help: str
    default: Any = None
    choices: tuple[str, ...] = ()
    parse: Callable[[Any], Any] = str

    def read(self, value: Any) -> Any:
        if value is None:
            return self.default
        try:
            return self._choose(value) if self.choices else self.parse(value)
        except ValueError as error:
            raise CountError(f"The setting {self.name} must be {error}, not “{str(value)[:80]}”.") from None

    def _choose(self, value: Any) -> str:
        if (choice := str(value).strip().lower()) not in self.choices:
            raise ValueError("one of " + ", ".join(self.choices))
        return choice


def read_settings(declared: Iterable[Setting], given: Mapping[str, Any]) -> dict[str, Any]:
    """A value for every declared setting. Other keys of `given` are left for whoever declares them."""
    return {setting.name: setting.read(given.get(setting.name)) for setting in declared}


def number(low: float, high: float) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        if not low <= (parsed := _as_float(value)) <= high:
            raise ValueError(f"a number from {low:g} to {high:g}")
        return parsed

    return parse


def whole_number(low: int, high: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not (low <= (parsed := _as_float(value)) <= high and parsed.is_integer()):
            raise ValueError(f"a whole number from {low:,} to {high:,}")
        return int(parsed)

    return parse


def by_option(parse_each: Callable[[Any], Any]) -> Callable[[Any], dict[str, Any]]:
    """A value for each of some options: a mapping, or text such as `a:0.2,b:0.8`."""

    def parse(value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            pairs = [part.rpartition(":") for part in str(value).split(",")]
            if not all(key.strip() for key, _, _ in pairs):
                raise ValueError("written as option:value,option:value")
            value = {key.strip(): text.strip() for key, _, text in pairs}
        return {key: parse_each(each) for key, each in value.items()}

    return parse


def _as_float(value: Any) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
