"""A file of matches becomes match rows, which can be corrected like those that were typed."""

from collections import Counter

from django.utils.translation import gettext as _

from accounts.models import User
from polls.kinds.tournament.league import MAX_MATCHES, League, changing, fixtures_of, played_in, too_many_matches
from polls.kinds.tournament.matches import Entry, enter_matches
from polls.kinds.tournament.teams import add_teams
from polls.models import Poll
from polls.models.tournament import Verdict
from polls.refusals import Conflict, Invalid
from tallying.engine import Ballot, Election, Question


def is_match_file(election: Election) -> bool:
    return [question.profile.shape for question in election.questions] == ["pairs"]


def take_matches(poll: Poll, actor: User | None, election: Election) -> int:
    """A tournament without teams adopts the file's. Returns the number of results."""
    question = _only_question(election)
    with changing(poll) as league:
        if not league.teams:
            add_teams(poll, actor, question.profile.options)
            league = League(poll)
        results = _results_in(question, league)
        if results:
            enter_matches(poll, actor, results)
        if fixtures := _new_fixtures(question, league):
            enter_matches(poll, actor, fixtures)
    return len(results)


def refuse_repeated_matches(poll: Poll, election: Election) -> None:
    """A season that is sent again, corrected or with its newest results, would count twice.

    Matches have no dates, so a repeat is told from return matches by how much of the shorter list is in the longer.
    """
    if not (stored := list(played_in(poll).values_list("first", "second", "result"))):
        return
    sent = _results_in(_only_question(election), League(poll))
    shorter = min(len(stored), len(sent))
    same_sides = (Counter(match[:2] for match in stored) & Counter(match[:2] for match in sent)).total()
    same_results = (Counter(Entry(*match) for match in stored) & Counter(sent)).total()
    if sent and (same_sides == shorter or 2 * same_results > shorter):
        message = _(
            "The file seems to repeat results that are already here (%s), which would count them twice. Upload only "
            "the new ones, or remove all matches first to replace them. If they are rematches, add them all the same "
            "(again=true in the API)."
        )
        raise Conflict("duplicate_file", message % f"{same_sides:,}")


def _only_question(election: Election) -> Question:
    if not is_match_file(election):
        message = _("A tournament takes one table of matches, with the columns team1, team2 and winner.")
        raise Invalid("not_matches", message)
    (question,) = election.questions
    if (question.profile.weights != 1).any():
        raise Invalid("weighted", _("Every match counts the same. Remove the file’s weight column."))
    if question.profile.ballots > MAX_MATCHES:
        raise too_many_matches()
    return question


def _results_in(question: Question, league: League) -> list[Entry]:
    names, entries = question.profile.options, []
    for ballot in question.profile:
        if len(sides := ballot.shown or ()) == 2:
            first, second = (league.team(names[side]).key for side in sides)
            entries += [Entry(first, second, _verdict(ballot, sides[0]))] * ballot.count
    return entries


def _verdict(ballot: Ballot, first: int) -> Verdict:
    if len(ballot.tiers[0]) == 2:
        return Verdict.DRAW
    return Verdict.FIRST if ballot.tiers[0][0] == first else Verdict.SECOND


def _new_fixtures(question: Question, league: League) -> list[Entry]:
    """Each week's file lists the rest of the season again."""
    known = Counter(map(frozenset, fixtures_of(league.poll).values_list("first", "second")))
    entries = []
    for names in question.settings.get("fixtures", ()):
        first, second = (league.team(name).key for name in names)
        known[frozenset((first, second))] -= 1
        if known[frozenset((first, second))] < 0:
            entries.append(Entry(first, second))
    return entries
