"""The columns with which our export of a job keeps its leaderboard: prompts, categories, systems and lengths.

Where items name their systems, a prompt is that of a whole group. In a file of battles, each row has its own.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallying.engine import Profile, Question
from tallying.engine.names import fold, prompt_key
from tallying.formats.errors import FileError
from tallying.formats.layouts.groups import Groups
from tallying.formats.layouts.table import Table
from tallying.formats.limits import MAX_NAME_LENGTH
from tallying.formats.pile import clean
from tallying.formats.unstorable import UNSTORABLE

MAX_LENGTH = 10**9
HEADINGS = ("prompt", "category", "lengths", "systems")


def leaderboard_headings(questions: Sequence[Question]) -> list[str]:
    """None, if there is no leaderboard."""
    if any(question.systems for question in questions):
        return list(HEADINGS)
    by_row = (each for question in questions for each in _by_row(question.profile))
    return list(HEADINGS[:-1]) if any(each is not None for each in by_row) else []


def leaderboard_cells(question: Question, unmentioned: Sequence[int], *, with_systems: bool) -> Iterator[list[str]]:
    """For a row that only names each of the `unmentioned` items, and then for each ballot."""
    profile = question.profile
    common = [question.description, question.category] if with_systems else ["", ""]

    def cells(about: Sequence[str], keys: Sequence[str], lengths: Sequence[float]) -> list[str]:
        systems = {key: question.systems[key] for key in keys if key in question.systems}
        return [*about, _written(dict(zip(keys, map(int, lengths), strict=False)))] + [_written(systems)] * with_systems

    yield from (cells(common, [profile.options[item]], ()) for item in unmentioned)
    keys = [profile.options[item] for item in profile.items.tolist()]
    prompts, categories, measured = _by_row(profile)
    lengths = [question.characters.get(key, 0) for key in keys] if measured is None else measured.tolist()
    for row, (start, stop) in enumerate(pairwise(profile.starts.tolist())):
        about = [each if own is None else own[row] for each, own in zip(common, (prompts, categories), strict=True)]
        yield cells(about, keys[start:stop], lengths[start:stop])


def with_leaderboard(questions: Sequence[Question], groups: Groups) -> list[Question]:
    """The questions of one of our exports, with what these columns say of them."""
    table = groups.table
    if not (len(table) and any((heading, "") in table.statements for heading in HEADINGS)):
        return list(questions)
    prompts, categories = _cells(table, "prompt", str), _cells(table, "category", clean)
    lengths = _cells(table, "lengths", lambda text: _by_key(text, "lengths", _is_length))
    systems = _cells(table, "systems", lambda text: _by_key(text, "systems", _is_name))
    read = []
    for question, rows in zip(questions, groups.split(np.arange(len(table))), strict=True):
        cast = rows[table.counts[rows] > 0]
        profile = question.profile
        if ("lengths", "") in table.statements:
            profile = replace(profile, characters=_characters(profile, lengths[cast]))
        if ("systems", "") in table.statements:
            named = {key: system for each in systems[rows] for key, system in each.items()}
            facts: dict[str, Any] = {"description": prompts[rows[0]], "prompt": prompt_key(prompts[rows[0]])}
            facts["systems"] = {key: named[fold(key)] for key in profile.options if fold(key) in named}
            read.append(replace(question, profile=profile, category=categories[rows[0]], **facts))
        else:
            own = (each[cast] if each[cast].any() else None for each in (prompts, categories))
            read.append(replace(question, profile=replace(profile, prompts=next(own), categories=next(own))))
    return read


def _by_row(profile: Profile) -> tuple[Any, Any, Any]:
    return profile.prompts, profile.categories, profile.characters


def _written(by_key: dict[str, Any]) -> str:
    return json.dumps(by_key, ensure_ascii=False) if by_key else ""


def _cells(table: Table, heading: str, parse: Callable[[str], Any]) -> NDArray[np.object_]:
    """By row. A column that was deleted is empty."""
    if (column := table.statements.get((heading, ""))) is None:
        return np.full(len(table), parse(""), object)
    return np.array(table.parsed(column, parse), object)[column.codes]


def _by_key(text: str, heading: str, is_valid: Callable[[Any], bool]) -> dict[str, Any]:
    try:
        by_key = json.loads(text or "{}")
    except (ValueError, RecursionError):
        by_key = None
    if not (isinstance(by_key, dict) and all(map(is_valid, by_key.values()))):
        raise FileError("bad-leaderboard-column", case=heading)
    return {fold(key): value for key, value in by_key.items()}


def _is_length(value: Any) -> bool:
    return type(value) is int and 0 <= value <= MAX_LENGTH


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= MAX_NAME_LENGTH and not UNSTORABLE.search(value)


def _characters(profile: Profile, lengths: NDArray[np.object_]) -> NDArray[np.float64]:
    """By entry, from each ballot's lengths by key."""
    keys = list(map(fold, profile.options))
    entries = zip(np.repeat(lengths, profile.lengths), profile.items.tolist(), strict=True)
    return np.array([own.get(keys[item], 0) for own, item in entries], float)
