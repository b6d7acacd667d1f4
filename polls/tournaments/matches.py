"""Entering, correcting and removing matches. One without a result is a fixture, which the forecast plays out.

A result takes the place of a fixture between its teams, so that no match is also forecast. When the result is
removed, or turns out to be between other teams, the fixture comes back.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Invalid, Missing
from polls.core.log import log
from polls.models import Poll
from polls.models.tournament import Match, Verdict
from polls.tournaments.entries import Entry, describe_match, entries_of, pair_off
from polls.tournaments.league import MAX_MATCHES, League, changing, fixtures_of, too_many_matches
from polls.tournaments.repeats import without_repeats
from wording import Message
from workqueue.inserting import insert_rows
from workqueue.pieces import in_batches

LARGEST_ID = 2**63 - 1


class Outdated(Conflict):
    """The match has changed since the caller saw it."""

    status = 412


def enter_matches(
    poll: Poll, actor: User | None, entries: Sequence[Entry], *, again: bool = False, only_new: bool = False
) -> list[Match]:
    """All or none. Results that repeat stored ones are refused, added (`again`) or left out (`only_new`)."""
    if len(entries) > MAX_MATCHES:
        raise too_many_matches()
    with changing(poll) as league:
        checked = [_checked(league, entry, at if len(entries) > 1 else None) for at, entry in enumerate(entries, 1)]
        if not (new := without_repeats(league, checked, again=again, only_new=only_new)):
            return []
        rows = _add(poll, new)
        league.count({row["id"]: entry for row, entry in zip(rows, new, strict=True) if entry.is_played})
        if len(new) == 1:
            log(poll, actor, "matches_entered", case="one", match=describe_match(league, new[0]))
        else:
            log(poll, actor, "matches_entered", case="several", count=len(new))
    return [Match(**row) for row in rows]  # here, as making thousands is slow


def correct_match(poll: Poll, actor: User | None, match_id: int, *, seen: str | None = None, **changes: str) -> Match:
    """`changes` are any of `first`, `second` and `result`. `seen` is the version that the caller was shown."""
    with changing(poll) as league:
        match = find_match(poll, match_id)
        before = Entry.of(match)
        if (after := _checked(league, before._replace(**changes), None)) == before:
            return match
        _require_version(league, match, seen)
        if after.fixture != before.fixture and (before.is_played or after.is_played):
            _give_back_fixture(league, match)
            (match.scheduled,) = _take_fixtures(poll, [after], fixtures_of(poll).exclude(pk=match.pk))
        match.first, match.second, match.result = after
        match.scheduled |= not after.is_played
        match.save()
        league.count({match.pk: match})
        log(poll, actor, "match_corrected", old=describe_match(league, before), new=describe_match(league, after))
    return match


def remove_match(poll: Poll, actor: User | None, match_id: int, *, seen: str | None = None) -> Match | None:
    """Returns the fixture that came back, if any."""
    with changing(poll) as league:
        match = find_match(poll, match_id)
        _require_version(league, match, seen)
        league.count({}, removed=[match.pk])
        log(poll, actor, "match_removed", match=describe_match(league, match))
        match.delete()
        return _give_back_fixture(league, match) if match.is_played else None


def remove_all_matches(poll: Poll, actor: User | None) -> None:
    with changing(poll) as league:
        league.count({}, removed=poll.matches.values_list("pk", flat=True))
        removed, _by_model = poll.matches.all().delete()
        log(poll, actor, "matches_removed", count=removed)


def complete_round_robin(poll: Poll, actor: User | None, meetings: int) -> list[Match]:
    """Adds the fixtures that are missing for every two teams to meet this often, each going first in turn."""
    with changing(poll) as league:
        if len(league.teams) * (len(league.teams) - 1) // 2 * meetings > MAX_MATCHES:
            raise too_many_matches()
        went_first, in_round_robin = defaultdict[frozenset[str], list[str]](list), []
        for pk, first, second in poll.matches.values_list("pk", "first", "second"):
            (so_far := went_first[frozenset((first, second))]).append(first)
            if len(so_far) <= meetings:
                in_round_robin.append(pk)
        entries = []
        for turn in range(meetings):
            for sides in combinations(league.by_key, 2):
                if len(so_far := went_first[frozenset(sides)]) == turn:
                    entries.append(Entry(*sorted(sides, key=so_far.count)))
                    so_far.append(entries[-1].first)
        if not entries:
            raise Conflict("nothing_to_add", _("No fixture is missing: every two teams already meet that often."))
        for some in _with_ids(poll, in_round_robin):
            some.update(scheduled=True)
        return enter_matches(poll, actor, entries)


def find_match(poll: Poll, match_id: int) -> Match:
    if match_id <= LARGEST_ID and (match := poll.matches.filter(pk=match_id).first()):
        return match
    raise Missing("not_found", _("There is no such match. It may have been removed, or played."))


def _checked(league: League, entry: Entry, number: int | None) -> Entry:
    """With the teams named by key."""
    try:
        first, second = league.team(entry.first), league.team(entry.second)
        if first is second:
            raise Invalid("same_team", Message("team-plays-itself", team=first.label))
    except Invalid as fault:
        if number is None:
            raise
        raise Invalid(fault.code, Message("in-match", match=number, cause=fault.reason)) from None
    return Entry(first.key, second.key, Verdict(entry.result))


def _require_version(league: League, match: Match, seen: str | None) -> None:
    if seen not in (None, match.version):
        message = _("This match has changed since you saw it, and now reads “%s”. Nothing was saved.")
        raise Outdated("match_changed", message % describe_match(league, match))


def _add(poll: Poll, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """Returns the fields of the new matches."""
    results = [entry for entry in entries if entry.is_played]
    # The first fixtures are the rest of a season, whose start is the results so far.
    starts_schedule = len(results) < len(entries) and not poll.matches.filter(scheduled=True).exists()
    if starts_schedule:
        poll.matches.update(scheduled=True)
    had_fixture = iter(_take_fixtures(poll, results, fixtures_of(poll)))
    rows = [
        entry._asdict() | {"poll_id": poll.pk, "scheduled": not entry.is_played or next(had_fixture) or starts_schedule}
        for entry in entries
    ]
    insert_rows(Match, rows)
    newest = list(poll.matches.reverse().values_list("pk", flat=True)[: len(rows)])
    return [row | {"id": pk} for row, pk in zip(rows, reversed(newest), strict=True)]


def _take_fixtures(poll: Poll, entries: Sequence[Entry], fixtures: QuerySet[Match]) -> list[bool]:
    """Removes a fixture for each entry that has one, and says which had."""
    found = pair_off([entry.fixture for entry in entries], entries_of(fixtures))
    for some in _with_ids(poll, list(filter(None, found))):
        some.delete()
    return list(map(bool, found))


def _give_back_fixture(league: League, match: Match) -> Match | None:
    if match.scheduled and {match.first, match.second} <= league.by_key.keys():
        return league.poll.matches.create(first=match.first, second=match.second, scheduled=True)
    return None


def _with_ids(poll: Poll, match_ids: Sequence[int]) -> Iterator[QuerySet[Match]]:
    return (poll.matches.filter(pk__in=some) for some in in_batches(match_ids))
