"""Matches and fixtures written as people keep them: `team1,team2,winner`."""

from collections.abc import Iterator, Sequence
from typing import Any

from tallying.engine import Ballot, Election
from tallying.engine.names import fold
from tallying.formats.pile import Options
from tallying.formats.streaming import ballots_of


def fits_match_table(election: Election) -> bool:
    """Only a tournament's one question, and only where the table reads back with the same teams."""
    question, profile = election.questions[0], election.questions[0].profile
    if len(election.questions) > 1 or profile.shape != "pairs" or "fixtures" not in question.settings:
        return False
    as_read = Options(len(profile.options))
    distinct = len({as_read[name] for name in profile.options}) == len(profile.options)
    return distinct and profile.voters is None and bool((profile.weights == 1).all())


def match_rows(election: Election) -> Iterator[Sequence[Any]]:
    question, profile = election.questions[0], election.questions[0].profile
    names, fixtures, counted = profile.options, question.settings["fixtures"], bool((profile.counts != 1).any())
    named = {name for sides in fixtures for name in sides}
    yield ["team1", "team2", "winner"] + ["count"] * counted
    for ballot in ballots_of(profile):
        if len(sides := [names[item] for item in ballot.shown or ()]) == 2:
            named.update(sides)
            yield [*sides, _winner(ballot, names, sides)] + [ballot.count] * counted
    for unplayed in [*fixtures, *([name, None] for name in names if name not in named)]:
        yield [*unplayed, None] + [1] * counted


def _winner(ballot: Ballot, names: Sequence[str], sides: Sequence[str]) -> str:
    if len(ballot.tiers[0]) == 1:
        return names[ballot.tiers[0][0]]
    taken = {fold(name).removesuffix(".") for name in sides}
    return next(word for word in ("draw", "tie", "drawn") if word not in taken)
