"""Keys, numbers and money as a reader sees them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from babel.lists import format_list
from babel.numbers import format_currency, get_currency_precision
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _

MOST_NAMES = 5


@dataclass(frozen=True)
class Money:
    currency: str = ""
    decimals: int | None = None

    def __call__(self, minor: float) -> str:
        decimals = get_currency_precision(self.currency) if self.decimals is None else int(self.decimals)
        major = Decimal(round(minor)).scaleb(-decimals)
        return format_currency(major, self.currency, locale=_locale()) if self.currency else f"{major:,f}"


class Wording:
    def __init__(self, labels: Mapping[str, str], money: Money) -> None:
        uses = Counter(labels.values())
        self.labels = {key: label if uses[label] == 1 else f"{label} ({key})" for key, label in labels.items()}
        self.money = money

    def label(self, key: str) -> str:
        return self.labels.get(key, key)

    def name(self, key: str) -> str:
        """A label to go inside a sentence."""
        return _("“%s”") % isolated(self.label(key))

    def names(self, keys: Sequence[str]) -> str:
        shown = keys if len(keys) <= MOST_NAMES else keys[: MOST_NAMES - 1]
        rest = [_("%s others") % number(len(keys) - len(shown))] if len(keys) > len(shown) else []
        return joined([*map(self.name, shown), *rest])

    def prose(self, text: str) -> str:
        """The engine's own text, which names options by key: in quotes, or in an order such as `a > b = c`."""
        parts = re.split(r"( [>=] )", text)
        if len(parts) > 1 and "“" not in text:
            return "".join(isolated(self.label(part)) for part in parts)
        return re.sub(r"“([^”]*)”", lambda quoted: self.name(quoted[1]), text)

    def cell(self, value: Any, style: str) -> str:
        if value is None:
            return ""
        if style == "option":
            return self.label(value)
        if isinstance(value, str):
            return self.prose(value)
        return self.money(value) if style == "money" else percent(value, 1) if style == "percent" else number(value)


def number(value: float, decimals: int = 3) -> str:
    whole, _point, fraction = f"{round(value, decimals) + 0.0:,.{decimals}f}".replace("-", "−").partition(".")
    return f"{whole}.{fraction.rstrip('0')}".rstrip(".")


def percent(share: float, decimals: int = 0) -> str:
    """Never rounds a part to nothing or to the whole."""
    step = 10.0**-decimals
    if 1e-9 < share * 100 <= step / 2 + 1e-9:
        return f"<{step:g}%"
    if 1e-9 < 100 - share * 100 <= step / 2 + 1e-9:
        return f">{100 - step:g}%"
    return f"{share:.{decimals}%}"


def chance(value: float) -> str:
    """Rounded down, as in the engine's own sentences, and never shown as a certainty."""
    return ">99%" if value > 0.99 else "<1%" if value < 0.01 else f"{math.floor(value * 100)}%"


def chance_in_words(value: float) -> str:
    return _("over 99%") if value > 0.99 else _("under 1%") if value < 0.01 else chance(value)


def joined(parts: Sequence[str]) -> str:
    return format_list(parts, locale=_locale())


def isolated(text: str) -> str:
    """Keeps a right-to-left name from reordering the words and numbers around it."""
    return f"\u2068{text}\u2069" if is_right_to_left(text) else text


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(letter) in ("R", "AL", "RLO") for letter in text)


def _locale() -> str:
    return to_locale(get_language() or "en")
