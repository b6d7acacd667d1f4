"""PrefLib's ordinal formats, with the current header or the one used until 2022."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from tallying.engine import Election, Profile, Question
from tallying.engine.names import tidy
from tallying.formats.errors import FileError
from tallying.formats.limits import MAX_CELLS
from tallying.formats.numerals import read_count
from tallying.formats.pile import UNRANKED, Pile, has_ties, named_tiers, stated_question
from tallying.formats.registry import Format
from tallying.formats.source import Source
from tallying.formats.streaming import BATCH, ballots_of, commonest_first, encoded

ORDINAL_TYPES = ("toi", "soi", "toc", "soc")
ALTERNATIVE = re.compile(r"alternative name (\d{1,9})")
TOKEN = re.compile(r"(\{?)\s*(\d+)\s*(\}?)")
OPENS, CLOSES = 1, 2
SHORT_COUNT = 9  # digits


class Tokens(dict[str, int]):
    """What stands between two commas, as four times the alternative's index, plus OPENS and CLOSES for braces."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __missing__(self, token: str) -> int:
        match = TOKEN.fullmatch(token.strip())
        if not match or match[2] not in self.numbers:
            raise FileError("preflib-alternative", text=token.strip())
        return self.setdefault(token, 4 * self.numbers[match[2]] + OPENS * bool(match[1]) + CLOSES * bool(match[3]))

    def read(self, orders: Sequence[str], lines: Sequence[int | None]) -> tuple[NDArray[np.int16], NDArray[np.intc]]:
        """The codes of these orders, end to end, and how many each has. Splitting them all at once is twice as fast."""
        orders = [order.removesuffix("{}").rstrip(", ") if order.strip(", {}") else "" for order in orders]
        listed = ",".join(filter(None, orders)).split(",") if any(orders) else []
        lengths = np.fromiter(map(str.count, orders, repeat(",")), np.intc) + np.fromiter(map(bool, orders), bool)
        try:
            return np.fromiter(map(self.__getitem__, listed), np.int16, len(listed)), lengths
        except FileError as error:
            unknown = next(place for place, token in enumerate(listed) if token not in self)
            error.line = lines[lengths.cumsum().searchsorted(unknown, "right")]
            raise


def recognises(source: Source) -> bool:
    current = re.search(r"^#\s*(ALTERNATIVE NAME \d+|NUMBER ALTERNATIVES)\s*:", source.head, re.M | re.I)
    return bool(current or re.match(r"\s*\d+\s*\n\s*1,.*\n\s*2,.*\n(?:.*\n)*?\d+,\d+,\d+\s*\n", source.head))


def read(source: Source) -> Election:
    pile, tokens, lines = Pile(source), Tokens(), source.lines()
    first = next(lines, "")
    if old := first.isdecimal():
        _read_old_header(read_count(first), lines, pile, tokens.numbers)
    orders, counts, places, sign = [], [], [], "," if old else ":"
    for line in lines if old else chain([first] if first else [], lines):
        count, colon, order = line.partition(sign)
        if colon and len(count) <= SHORT_COUNT and count.isdecimal() and tokens.numbers:  # nearly every line
            counts.append(int(count))
        elif line[0] == "#":
            _read_header_line(line, pile, tokens.numbers)
            continue
        elif not tokens.numbers or not (colon or old):
            raise FileError("preflib-line", text=line)
        else:
            counts.append(read_count(count))
        orders.append(order)
        places.append(source.line)
    runs = (slice(start, start + BATCH) for start in range(0, len(orders) or 1, BATCH))
    codes, lengths = map(np.concatenate, zip(*(tokens.read(orders[run], places[run]) for run in runs), strict=True))
    _check_totals(pile, sum(counts))
    profile, ballots = _profile(codes, lengths, places, pile), np.array(counts, np.int64)
    cast = np.flatnonzero(ballots)
    profile = replace(profile, counts=ballots) if ballots.all() else profile.take(cast, ballots[cast])
    return Election([stated_question(profile, pile.stated)])


def _profile(codes: NDArray[np.int16], lengths: NDArray[np.intc], lines: Sequence[int | None], pile: Pile) -> Profile:
    if len(codes) > MAX_CELLS:
        raise FileError("too-many-choices", limit=MAX_CELLS)
    names, items, rows = pile.options.names, codes >> 2, np.repeat(np.arange(len(lengths)), lengths)
    tiers = _tiers(codes, rows, lines) if (codes & (OPENS | CLOSES)).any() else None
    entries = np.sort(rows * len(names) + items)
    if len(twice := entries[1:][np.diff(entries) == 0]):
        raise FileError("option-twice", lines[twice[0] // len(names)], name=names[twice[0] % len(names)])
    unranked = pile.source.setting(UNRANKED, pile.stated.get("unranked"))
    return Profile.from_entries(names, lengths, items, tiers, unranked=unranked)


def _tiers(codes: NDArray[np.int16], rows: NDArray[np.intp], lines: Sequence[int | None]) -> NDArray[np.int32]:
    opens, closes = (codes & OPENS).astype(bool), (codes & CLOSES).astype(bool)
    still_open = np.cumsum(opens.astype(np.int8) - closes, dtype=np.int32)
    inside = still_open + closes - opens
    ends_line = np.diff(rows, append=-1) != 0
    if len(unpaired := rows[(still_open < 0) | (opens & (inside > 0)) | (ends_line & (still_open > 0))]):
        raise FileError("preflib-braces", lines[unpaired[0]])
    return np.cumsum(inside == 0, dtype=np.int32)


def _read_header_line(line: str, pile: Pile, numbers: dict[str, int]) -> None:
    key, _, value = line[1:].partition(":")
    key = tidy(key).lower()
    if match := ALTERNATIVE.fullmatch(key):
        _declare(match[1], value, pile, numbers)
    elif key == "data type" and value.strip().lower() not in ORDINAL_TYPES:
        raise FileError("preflib-type", type=value.strip())
    else:
        pile.stated[key] = value.strip()


def _read_old_header(size: int, lines: Iterator[str], pile: Pile, numbers: dict[str, int]) -> None:
    pile.source.tell("old-preflib-header")
    for _, line in zip(range(size), lines, strict=False):
        number, _, name = line.partition(",")
        _declare(number.strip(), name, pile, numbers)
    totals = next(lines, "").split(",")
    if len(totals) != 3:
        raise FileError("preflib-totals-line")
    pile.stated["number voters"] = totals[1]


def _declare(number: str, name: str, pile: Pile, numbers: dict[str, int]) -> None:
    if number in numbers:
        raise FileError("preflib-named-twice", number=number)
    numbers[number] = pile.options.declare(name, pile.source)


def _check_totals(pile: Pile, voters: int) -> None:
    for noun, found in (("alternatives", len(pile.options.names)), ("voters", voters)):
        if (stated := pile.stated.get(f"number {noun}")) and read_count(stated) != found:
            raise FileError("preflib-total", case=noun, promised=read_count(stated), found=found)


def data_type(profile: Profile) -> str:
    """The narrowest of the four types that fits."""
    complete = (profile.ranked_lengths == len(profile.options)).all()
    return ("to" if has_ties(profile) else "so") + ("c" if complete else "i")


def check_type(profile: Profile, wanted: str) -> None:
    """The types promise strict (s) or complete (c) orders."""
    needed = data_type(profile)
    if wanted[0] == "s" != needed[0]:
        raise FileError("preflib-ties", wanted=wanted, needed=needed)
    if wanted[2] == "c" != needed[2]:
        raise FileError("preflib-incomplete", wanted=wanted, needed=needed)


def write(election: Election) -> Iterator[bytes]:
    question = election.questions[0]
    profile = commonest_first(question.profile)
    numbers = [str(number) for number in range(1, len(profile.options) + 1)]
    orders = (
        f"{ballot.count}: "
        + ",".join(tier[0] if len(tier) == 1 else "{" + ",".join(tier) + "}" for tier in named_tiers(ballot, numbers))
        for ballot in ballots_of(profile)
    )
    return encoded(chain((f"# {key}: {value}" for key, value in _header(question, profile).items()), orders))


def _header(question: Question, profile: Profile) -> dict[str, object]:
    kind = data_type(profile)
    return {
        "FILE NAME": f"ballots.{kind}",
        "TITLE": tidy(question.title),
        "DESCRIPTION": "",
        "DATA TYPE": kind,
        "MODIFICATION TYPE": "original",
        **dict.fromkeys(("RELATES TO", "RELATED FILES", "PUBLICATION DATE", "MODIFICATION DATE"), ""),
        "UNRANKED": profile.unranked,
        **({"SEATS": question.settings["seats"]} if question.settings.get("seats") else {}),
        "NUMBER ALTERNATIVES": len(profile.options),
        "NUMBER VOTERS": profile.ballots,
        "NUMBER UNIQUE ORDERS": len(profile),
        **{f"ALTERNATIVE NAME {number}": tidy(key) for number, key in enumerate(profile.options, 1)},
    }


FORMAT = Format("preflib", "PrefLib", tuple(f".{kind}" for kind in ORDINAL_TYPES), read, write, recognises)
