"""SVG elements. Presentation attributes give a download its colours; in a page, the classes let CSS replace them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from itertools import starmap
from typing import NamedTuple

from wording.language import locale
from wording.values import isolated, runs_right_to_left

INK, MUTED, PAPER, TRACK = "#17282a", "#526163", "#ffffff", "#eeebe2"
# Blue against orange stays distinct under the common kinds of colour blindness.
TONES = {"lead": "#0072b2", "rest": "#8196a0", "against": "#d98a00", "track": TRACK, "ink": INK}
NEVER_FIRST, NEVER_LAST = "、。，．・：；？！）」』】〉》”’ーっッゃゅょャュョ々,.)%", "（「『【〈《“‘("
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Markup(str):
    """Escaped already. Templates know that by `__html__`."""

    def __html__(self) -> str:
        return self

    def __add__(self, other: str) -> "Markup":
        return join([self, other])


class Canvas(NamedTuple):
    width: float
    height: float
    content: Markup


def tag(name: str, *children: str, **attributes: str | float) -> Markup:
    """Children are escaped unless they are elements. Write `class_` for class, and `_` for a hyphen."""
    written = "".join(starmap(_attribute, attributes.items()))
    return Markup(f"<{name}{written}>{join(children)}</{name}>")


@lru_cache(maxsize=2_048, typed=True)  # the cells of a grid share nearly all of theirs
def _attribute(key: str, value: str | float) -> str:
    written = _escaped(value) if isinstance(value, str) else round(value, 2) + 0  # never -0.0, which is cached as 0.0
    return f' {key.rstrip("_").replace("_", "-")}="{written}"'


def join(children: Iterable[str]) -> Markup:
    return Markup("".join(child if isinstance(child, Markup) else _escaped(child) for child in children))


def shape(name: str, tone: str, **attributes: str | float) -> Markup:
    return tag(name, fill=TONES[tone], class_=f"fill-{tone}", **attributes)


def stroke(name: str, tone: str, **attributes: str | float) -> Markup:
    return tag(name, fill="none", stroke=TONES[tone], class_=f"stroke-{tone}", **attributes)


def text(content: str, x: str | float, y: float, size: int = 14, **attributes: str | float) -> Markup:
    written: dict[str, str | float] = {"y": y, "font_size": size, "fill": "currentColor", **attributes}
    if not is_mirrored():
        return tag("text", isolated(content), x=x, **written)
    # Turned back about its anchor. Only an inner `svg` can put the origin at a share of the width.
    turned = tag("text", isolated(content), transform="scale(-1 1)", direction="rtl", **written)
    return tag("svg", turned, x=x, overflow="visible")


def is_mirrored() -> bool:
    """Drawings are laid out from the left. For a reader from the right, the page or the download mirrors them whole."""
    return runs_right_to_left(locale())


def across(fraction: float) -> str:
    """A share of the width, so that a drawing stretches and its text does not."""
    return f"{round(fraction * 100, 2):g}%"


def wrap(content: str, width: float, size: int, most_lines: int) -> list[str]:
    """Lines that fit the width. SVG cannot wrap text, and textwrap takes all letters to be equally wide."""
    lines, used = [""], 0.0
    for letter in " ".join(content.split()):
        if (step := _advance(letter) * size) and used + step > width:
            if len(lines) == most_lines:
                return [*lines[:-1], lines[-1][:-1].rstrip() + "…"]
            lines[-1:] = _broken(lines[-1] + letter)
            used = sum(map(_advance, lines[-1])) * size
        else:
            lines[-1], used = lines[-1] + letter, used + step
    return lines


def _broken(line: str) -> list[str]:
    """At the last space, or beside the last Chinese or Japanese letter that may start a line; else at the end."""
    for at in range(len(line) - 1, 0, -1):
        if line[at] == " ":
            return [line[:at], line[at + 1 :]]
        is_beside_wide = any(unicodedata.east_asian_width(letter) in "WF" for letter in line[at - 1 : at + 1])
        if is_beside_wide and line[at] not in NEVER_FIRST and line[at - 1] not in NEVER_LAST:
            return [line[:at].rstrip(), line[at:]]
    return [line[:-1], line[-1]]


def _advance(letter: str) -> float:
    """A generous guess at a letter's width, in ems."""
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
        return 0
    if letter in "mwMW" or unicodedata.east_asian_width(letter) in "WF":
        return 1
    return 0.34 if letter in " .,:;'!|iljtfr" else 0.72 if letter.isupper() else 0.6 if letter.isascii() else 0.66


def _escaped(content: str) -> str:
    return escape(NOT_IN_XML.sub("", content))
