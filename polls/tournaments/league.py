"""A tournament's teams, and the one way in which a change to teams or matches reaches the count."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.refusals import Conflict, Invalid, Missing
from polls.core.layout import lay_out_poll, layouts_of, stored_questions
from polls.models import Option, Poll
from polls.models.tournament import Match, Verdict
from tallying import box
from tallying.box.packing import pack
from tallying.engine import Ballot
from tallying.engine.ballot import MAX_FIXTURES
from tallying.engine.document import Json
from tallying.engine.names import fold
from tallying.engine.totals import MAX_OPTIONS_IN_GRIDS
from wording import Message

if TYPE_CHECKING:
    from polls.tournaments.entries import Entry

KIND_NAME = "tournament"
MAX_TEAMS = 1_000
MAX_MATCHES = 20_000


class League:
    """The teams that stand, as they were when this was made."""

    def __init__(self, poll: Poll) -> None:
        self.poll = require_tournament(poll)
        self.teams = list(teams_of(poll))
        self.by_name = {fold(team.label): team for team in self.teams} | {fold(team.key): team for team in self.teams}
        self.by_key = {team.key: team for team in self.teams}

    def team(self, name: str) -> Option:
        """By key or by label, in any case and spacing."""
        if found := self.by_key.get(name) or self.by_name.get(fold(name)):
            return found
        raise Invalid("unknown_team", Message("unknown-team", team=name[:80]))

    def label(self, key: str) -> str:
        return self.by_key[key].label if key in self.by_key else key

    def count(self, matches: Mapping[int, "Match | Entry"], removed: Iterable[int] = ()) -> None:
        """Puts saved matches, by id, into the ballot box as they now stand, and takes out the `removed`."""
        ballots = {pk: self._ballot(match) for pk, match in matches.items()} | dict.fromkeys(removed)
        box.enter(self.poll.box, {self._key(match_id): answers for match_id, answers in ballots.items()})

    def _key(self, match_id: int) -> str:
        return hashlib.sha256(f"{self.poll.pk} {match_id}".encode()).hexdigest()

    def _ballot(self, match: "Match | Entry") -> bytes | None:
        first, second = sides = [self.team(match.first).position, self.team(match.second).position]
        tiers: dict[str, list[list[int]]] = {
            Verdict.FIRST: [[first], [second]],
            Verdict.SECOND: [[second], [first]],
            Verdict.DRAW: [sides],
        }
        return pack({0: Ballot(tiers[match.result], shown=sides)}) if match.is_played else None


@contextmanager
def changing(poll: Poll) -> Iterator[League]:
    """One transaction under the box's lock, so that matches, fixtures and ballots can never disagree."""
    try:
        with transaction.atomic():
            box.lock_box(require_tournament(poll).box)
            box.enter(poll.box, {})  # refuses if the box has closed, before anything else is checked
            yield League(poll)
            _check_size(poll)
            lay_out_poll(poll, layouts_of(poll, stored_questions(poll)), aligned=False, settings=fixture_settings(poll))
    except box.BoxClosedError:
        raise Conflict("closed", Message("tournament-closed")) from None


def require_tournament(poll: Poll) -> Poll:
    if poll.kind != KIND_NAME:
        raise Missing("not_a_tournament", _("This poll is not a tournament, so it has no teams or matches."))
    return poll


def teams_of(poll: Poll) -> QuerySet[Option]:
    return Option.objects.filter(question__poll=poll, withdrawn=False)


def fixtures_of(poll: Poll) -> QuerySet[Match]:
    return poll.matches.filter(result=Verdict.UNPLAYED)


def played_in(poll: Poll) -> QuerySet[Match]:
    return poll.matches.exclude(result=Verdict.UNPLAYED)


def fixture_settings(poll: Poll) -> Json:
    """What the forecast plays out, and exports list."""
    standing = set(teams_of(poll).values_list("key", flat=True))
    fixtures = [list(pair) for pair in fixtures_of(poll).values_list("first", "second") if standing.issuperset(pair)]
    return {"fixtures": fixtures}


def too_many_matches() -> Invalid:
    return Invalid("too_many_matches", Message("too-many-matches", limit=MAX_MATCHES, unplayed=MAX_FIXTURES))


def check_forecastable(poll: Poll, teams: int) -> None:
    if teams > MAX_OPTIONS_IN_GRIDS and fixtures_of(poll).exists():
        raise Invalid("too_many_options", Message("too-many-to-forecast", limit=MAX_OPTIONS_IN_GRIDS))


def _check_size(poll: Poll) -> None:
    if poll.matches.count() > MAX_MATCHES or fixtures_of(poll).count() > MAX_FIXTURES:
        raise too_many_matches()
    check_forecastable(poll, teams_of(poll).count())
