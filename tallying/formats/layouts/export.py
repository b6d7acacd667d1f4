"""Any ballots as rows that read back the same: a column for each option where that is possible."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from tallying.engine import Ballot, Election, Question
from tallying.engine.names import fold
from tallying.formats.layouts.headings import STATEMENT, Heading
from tallying.formats.layouts.leaderboard_columns import leaderboard_cells, leaderboard_headings
from tallying.formats.layouts.match_table import fits_match_table, match_rows
from tallying.formats.layouts.one_cell import ANY_ORDER
from tallying.formats.limits import MAX_COLUMNS
from tallying.formats.notation import write_ballot, write_names
from tallying.formats.pile import CROWD_AIMS, clean
from tallying.formats.streaming import ballots_of

Cells = Sequence[Any]


def ballot_rows(election: Election) -> Iterator[Cells]:
    if fits_match_table(election):
        return match_rows(election)
    titles = _distinct_titles(election.questions)
    return _by_voter(election, titles) if _fits_by_voter(election, titles) else _by_answer(election, titles)


def _distinct_titles(questions: Sequence[Question]) -> list[str]:
    titles: dict[str, str] = {}
    for number, question in enumerate(questions, 1):
        title = clean(question.title) or f"Question {number}"
        while fold(title) in titles:
            title = f"{title} ({number})"
        titles[fold(title)] = title
    return list(titles.values())


def _fits_by_voter(election: Election, titles: Sequence[str]) -> bool:
    profiles = [question.profile for question in election.questions]
    if (len(profiles) > 1 and not election.aligned) or sum(len(each.options) + 4 for each in profiles) > MAX_COLUMNS:
        return False
    if any(question.gold for question in election.questions):
        return False
    for title, profile in zip(titles, profiles, strict=True):
        same_rows = np.array_equal(profile.counts, profiles[0].counts)
        if profile.subset.any() or profile.shape == "pairs" or not same_rows:
            return False
        headings = [Heading.parse(f"{title} [{key}]") for key in profile.options]
        if any(heading.question != title or STATEMENT.fullmatch(heading.text) for heading in headings):
            return False
    return all(np.array_equal(profile.weights, profiles[0].weights) for profile in profiles)


def _statements(question: Question) -> dict[str, Any]:
    profile = question.profile
    shape = None if profile.shape == "ranking" else profile.shape
    stated = {"unranked": profile.unranked, "cells": shape, "seats": question.settings.get("seats")}
    stated |= {name: question.settings.get(name) for name in CROWD_AIMS}
    stated["gold"] = " > ".join(" = ".join(write_names(tier)) for tier in question.gold)
    return {key: value for key, value in stated.items() if value}


def _by_voter(election: Election, titles: Sequence[str]) -> Iterator[Cells]:
    questions, first = election.questions, election.questions[0].profile
    named, weighted = first.voters is not None, bool((first.weights != 1).any())
    stated = {
        f"{key}: {title}" if len(questions) > 1 else key: value
        for title, question in zip(titles, questions, strict=True)
        for key, value in _statements(question).items()
    }
    options = [
        f"{title} [{key}]" for title, each in zip(titles, questions, strict=True) for key in each.profile.options
    ]
    yield ["voter"] * named + ["count"] + ["weight"] * weighted + options + list(stated)
    sizes = [len(question.profile.options) for question in questions]
    for answers in zip(*(ballots_of(question.profile) for question in questions), strict=True):
        cast = [answers[0].voter] * named + [answers[0].count] + [answers[0].weight] * weighted
        yield [*cast, *chain.from_iterable(map(_marks, answers, sizes)), *stated.values()]


def _marks(ballot: Ballot, size: int) -> list[float | None]:
    if ballot.values is not None:
        return [ballot.values.get(item) for item in range(size)]
    marks: list[float | None] = [None] * size
    place = 1
    for tier in ballot.tiers:
        for item in tier:
            marks[item] = place
        place += len(tier)
    return marks


def _by_answer(election: Election, titles: Sequence[str]) -> Iterator[Cells]:
    keys = list(dict.fromkeys(key for question in election.questions for key in _statements(question)))
    about = leaderboard_headings(election.questions)
    yield ["worker", "group", "shown", "ranking", "count", "weight", *keys, *about]
    for title, question in zip(titles, election.questions, strict=True):
        profile, stated = question.profile, [_statements(question).get(key) for key in keys]
        names = write_names(profile.options)
        # Rows that count for nothing name the options that no ballot does.
        missing = np.flatnonzero(np.bincount(profile.items, minlength=len(names)) == 0).tolist()
        naming = ((Ballot(shown=[item], count=0), False) for item in missing)
        cast = zip(ballots_of(profile), profile.unplaced.tolist(), strict=True)
        further = leaderboard_cells(question, missing, with_systems="systems" in about) if about else repeat([])
        for (ballot, unplaced), cells in zip(chain(naming, cast), further, strict=False):
            shown = ANY_ORDER * unplaced + ", ".join(names[item] for item in ballot.shown or ())
            yield [
                ballot.voter,
                title,
                shown,
                write_ballot(ballot, names),
                ballot.count,
                ballot.weight,
                *stated,
                *cells,
            ]
