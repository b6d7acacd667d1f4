"""Entering, correcting and removing matches. One without a result is a fixture, which the forecast plays out."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.models import User
from polls.kinds.tournament.league import MAX_MATCHES, League, changing, fixtures_of, too_many_matches
from polls.models import Poll
from polls.models.tournament import Match, Verdict
from polls.refusals import Conflict, Invalid, Missing

LARGEST_ID = 2**63 - 1
IDS_IN_A_QUERY = 500


class Entry(NamedTuple):
    first: str
    second: str
    result: str = Verdict.UNPLAYED


def enter_matches(poll: Poll, actor: User | None, entries: Sequence[Entry]) -> list[Match]:
    """All or none. A result takes the place of a fixture between its teams, so that no match is also forecast."""
    if len(entries) > MAX_MATCHES:
        raise too_many_matches()
    with changing(poll) as league:
        matches = [_new_match(league, entry, at if len(entries) > 1 else None) for at, entry in enumerate(entries, 1)]
        _delete(poll, _fixtures_played(poll, matches))
        Match.objects.bulk_create(matches)
        league.count(match for match in matches if match.is_played)
        several = ngettext("%s match", "%s matches", len(matches)) % f"{len(matches):,}"
        what = describe_match(league, matches[0]) if len(matches) == 1 else several
        league.log(actor, "matches_entered", _("Entered: %s.") % what)
    return matches


def correct_match(poll: Poll, actor: User | None, match_id: int, **changes: str) -> Match:
    """`changes` are any of `first`, `second` and `result`."""
    with changing(poll) as league:
        before = find_match(poll, match_id)
        match = _new_match(league, Entry(before.first, before.second, before.result)._replace(**changes), None)
        match.pk = before.pk
        match.save()
        league.count([match])
        told = {"old": describe_match(league, before), "new": describe_match(league, match)}
        league.log(actor, "match_corrected", _("Changed “%(old)s” to “%(new)s”.") % told)
    return match


def remove_match(poll: Poll, actor: User | None, match_id: int) -> None:
    with changing(poll) as league:
        match = find_match(poll, match_id)
        league.count([], removed=[match.pk])
        league.log(actor, "match_removed", _("Removed: %s.") % describe_match(league, match))
        match.delete()


def remove_all_matches(poll: Poll, actor: User | None) -> None:
    with changing(poll) as league:
        league.count([], removed=poll.matches.values_list("pk", flat=True))
        removed, _by_model = poll.matches.all().delete()
        league.log(actor, "matches_removed", _("Removed all matches (%s).") % f"{removed:,}")


def complete_round_robin(poll: Poll, actor: User | None, meetings: int) -> list[Match]:
    """Adds the fixtures that are missing for every two teams to meet this often, each going first in turn."""
    with changing(poll) as league:
        if len(league.teams) * (len(league.teams) - 1) // 2 * meetings > MAX_MATCHES:
            raise too_many_matches()
        went_first = defaultdict(list)
        for sides in poll.matches.values_list("first", "second"):
            went_first[frozenset(sides)].append(sides[0])
        entries = []
        for turn in range(meetings):
            for sides in combinations(league.by_key, 2):
                if len(so_far := went_first[frozenset(sides)]) == turn:
                    entries.append(Entry(*sorted(sides, key=so_far.count)))
                    so_far.append(entries[-1].first)
        if not entries:
            raise Conflict("nothing_to_add", _("No fixture is missing: every two teams already meet that often."))
        return enter_matches(poll, actor, entries)


def find_match(poll: Poll, match_id: int) -> Match:
    if match_id <= LARGEST_ID and (match := poll.matches.filter(pk=match_id).first()):
        return match
    raise Missing("not_found", _("There is no such match. It may have been removed, or played."))


def describe_match(league: League, match: Match) -> str:
    sentences: dict[str, str] = {
        Verdict.FIRST: _("%(first)s beat %(second)s"),
        Verdict.SECOND: _("%(second)s beat %(first)s"),
        Verdict.DRAW: _("%(first)s drew with %(second)s"),
        Verdict.UNPLAYED: _("%(first)s to play %(second)s"),
    }
    return sentences[match.result] % {"first": league.label(match.first), "second": league.label(match.second)}


def _new_match(league: League, entry: Entry, number: int | None) -> Match:
    try:
        first, second = league.team(entry.first), league.team(entry.second)
        if first is second:
            raise Invalid("same_team", _("“%s” cannot play itself. Choose two different teams.") % first.label)
    except Invalid as fault:
        numbered = _("Match %(number)s: %(fault)s") % {"number": number, "fault": fault.detail}
        raise Invalid(fault.code, numbered if number else fault.detail) from None
    return Match(poll=league.poll, first=first.key, second=second.key, result=Verdict(entry.result))


def _fixtures_played(poll: Poll, matches: Sequence[Match]) -> list[int]:
    """The earliest with the same sides; or, once all those are paired off, with the sides swapped."""
    waiting: dict[tuple[str, str], deque[int]] = defaultdict(deque)
    for pk, first, second in fixtures_of(poll).values_list("pk", "first", "second"):
        waiting[first, second].append(pk)
    found, swapped = [], []
    for match in (match for match in matches if match.is_played):
        if same := waiting[match.first, match.second]:
            found.append(same.popleft())
        else:
            swapped.append(waiting[match.second, match.first])
    return found + [fixtures.popleft() for fixtures in swapped if fixtures]


def _delete(poll: Poll, match_ids: Sequence[int]) -> None:
    for start in range(0, len(match_ids), IDS_IN_A_QUERY):
        poll.matches.filter(pk__in=match_ids[start : start + IDS_IN_A_QUERY]).delete()
