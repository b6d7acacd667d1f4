"""PrefLib's ordinal formats, with the current header or the one used until 2022."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from tallying.engine import Election, Profile, Question
from tallying.engine.names import tidy
from tallying.formats.errors import FileError, quoted
from tallying.formats.numerals import read_count
from tallying.formats.pile import Pile, named_tiers
from tallying.formats.registry import Format
from tallying.formats.source import Source
from tallying.formats.streaming import ballots_of, commonest_first, encoded

ORDINAL_TYPES = ("toi", "soi", "toc", "soc")
ALTERNATIVE = re.compile(r"alternative name (\d{1,9})")
TIER = re.compile(r"\{([^{}]*)\}|([^,\s][^,]*)")


class Numbers(dict[str, int]):
    """The index of each alternative, by its number as written."""

    def __missing__(self, written: str) -> int:
        if written != written.strip() and written.strip() in self:
            return self.setdefault(written, self[written.strip()])
        raise FileError(f"{quoted(written.strip())} is not the number of an alternative in the header.")


def recognises(source: Source) -> bool:
    current = re.search(r"^#\s*(ALTERNATIVE NAME \d+|NUMBER ALTERNATIVES)\s*:", source.head, re.M | re.I)
    return bool(current or re.match(r"\s*\d+\s*\n\s*1,.*\n\s*2,.*\n(?:.*\n)*?\d+,\d+,\d+\s*\n", source.head))


def read(source: Source) -> Election:
    pile, numbers, lines = Pile(source), Numbers(), source.lines()
    first = next(lines, "")
    old = first.isdecimal()
    if old:
        _read_old_header(read_count(first), lines, pile, numbers)
    for line in lines if old else chain([first] if first else [], lines):
        if line[0] == "#":
            _read_header_line(line, pile, numbers)
            continue
        count, colon, order = line.partition("," if old else ":")
        if not numbers or not (colon or old):
            raise FileError(
                f"Expected a header that names the alternatives, then lines like 3: 1,2; not {quoted(line)}."
            )
        pile.add(*_read_order(order, numbers), read_count(count))
    _check_totals(pile)
    return Election([pile.question()])


def _read_header_line(line: str, pile: Pile, numbers: Numbers) -> None:
    key, _, value = line[1:].partition(":")
    key = tidy(key).lower()
    if match := ALTERNATIVE.fullmatch(key):
        _declare(match[1], value, pile, numbers)
    elif key == "data type" and value.strip().lower() not in ORDINAL_TYPES:
        raise FileError(f"PrefLib data of type {quoted(value.strip())} holds no rankings.")
    else:
        pile.stated[key] = value.strip()


def _read_old_header(size: int, lines: Iterator[str], pile: Pile, numbers: Numbers) -> None:
    pile.source.say("The header is the one that PrefLib used until 2022.")
    for _, line in zip(range(size), lines, strict=False):
        number, _, name = line.partition(",")
        _declare(number.strip(), name, pile, numbers)
    totals = next(lines, "").split(",")
    if len(totals) != 3:
        raise FileError("Expected “voters,sum of counts,unique orders” after the alternatives.")
    pile.stated["number voters"] = totals[1]


def _declare(number: str, name: str, pile: Pile, numbers: Numbers) -> None:
    if number in numbers:
        raise FileError(f"Alternative {quoted(number)} is named twice.")
    numbers[number] = pile.options.declare(name, pile.source)


def _read_order(order: str, numbers: Numbers) -> tuple[list[int], Sequence[int]]:
    if "{" not in order:
        order = order.rstrip(", ")
        items = list(map(numbers.__getitem__, order.split(","))) if order else []
        return items, range(len(items))
    tiers = [(tied or single).split(",") for tied, single in TIER.findall(order) if tied.strip() or single]
    return [numbers[each] for tier in tiers for each in tier], [place for place, tier in enumerate(tiers) for _ in tier]


def _check_totals(pile: Pile) -> None:
    for noun, found in (("alternatives", len(pile.options.names)), ("voters", sum(pile.counts))):
        if (stated := pile.stated.get(f"number {noun}")) and read_count(stated) != found:
            raise FileError(
                f"The header promises {read_count(stated):,} {noun}, but the file holds {found:,}. "
                "It may have been cut short; if it was edited, correct the header."
            )


def data_type(profile: Profile) -> str:
    """The narrowest of the four types that fits."""
    ranked = profile.ranked_lengths
    strict = (profile.tiers[(profile.starts[:-1] + ranked - 1)[ranked > 0]] + 1 == ranked[ranked > 0]).all()
    return ("so" if strict else "to") + ("c" if (ranked == len(profile.options)).all() else "i")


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
