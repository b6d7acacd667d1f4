"""Adding, renaming and removing teams, which a tournament allows until it closes."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Invalid
from polls.core.log import log
from polls.models import Answer, Option, Poll
from polls.models.poll import MAX_LABEL
from polls.tournaments.league import MAX_TEAMS, changing
from tallying.engine.defaults import default_methods
from tallying.engine.names import fold, tidy


def add_teams(poll: Poll, actor: User | None, names: Sequence[str]) -> None:
    """A team that was removed comes back in its old position, which stored matches go by."""
    with changing(poll) as league:
        names = _checked_names(names, league.teams)
        first = {"answer": Answer.PAIRS, "methods": default_methods("pairs", {})}
        question, _is_new = poll.questions.get_or_create(position=0, defaults=first)
        former = {fold(team.key): team for team in question.options.all()}
        back = [former[fold(name)].pk for name in names if fold(name) in former]
        new = list(enumerate((name for name in names if fold(name) not in former), len(former)))
        if len(former) + len(new) > MAX_TEAMS:
            raise Invalid("too_many_options", _("A tournament can have at most %s teams.") % f"{MAX_TEAMS:,}")
        if not names or len(league.teams) + len(names) < 2:
            raise Invalid(
                "too_few_options", _("Name the team to add.") if league.teams else _("Give two teams or more.")
            )
        question.options.filter(pk__in=back).update(withdrawn=False)
        Option.objects.bulk_create(Option(question=question, position=at, key=name, label=name) for at, name in new)
        log(poll, actor, "teams_added", teams=names)


def rename_team(poll: Poll, actor: User | None, key: str, name: str) -> None:
    """A key that was only the team's name follows it, so that exports have the new name too."""
    with changing(poll) as league:
        team = league.team(key)
        (name,) = _checked_names([name], list(team.question.options.exclude(pk=team.pk)))
        log(poll, actor, "team_renamed", old=team.label, new=name)
        if team.key == team.label:
            poll.matches.filter(first=team.key).update(first=name)
            poll.matches.filter(second=team.key).update(second=name)
            team.key = name
        team.label = name
        team.save(update_fields=["key", "label"])


def remove_team(poll: Poll, actor: User | None, key: str) -> None:
    """Its matches go with it, played or not."""
    with changing(poll) as league:
        team = league.team(key)
        if len(league.teams) <= 2:
            raise Conflict("too_few_options", _("A tournament needs two teams. Add another first, or rename this one."))
        matches = poll.matches.filter(Q(first=team.key) | Q(second=team.key))
        league.count({}, removed=matches.values_list("pk", flat=True))
        matches.delete()
        _drop(poll, team)
        log(poll, actor, "team_removed", team=team.label)


def _drop(poll: Poll, team: Option) -> None:
    """Stored matches name teams by position, so those can close up only while there are none."""
    poll.box.refresh_from_db()
    if poll.box.ballots:
        Option.objects.filter(pk=team.pk).update(withdrawn=True)
        return
    later = list(team.question.options.filter(position__gt=team.position))
    team.delete()
    for each in later:
        each.position -= 1
        each.save(update_fields=["position"])


def _checked_names(names: Sequence[str], others: Sequence[Option]) -> list[str]:
    taken = {fold(spelling): team.label for team in others for spelling in (team.key, team.label)}
    for name in map(tidy, names):
        if not 0 < len(name) <= MAX_LABEL:
            raise Invalid("invalid_option", _("A team needs a name, of at most %d characters.") % MAX_LABEL)
        if fold(name) in taken:
            raise Invalid("duplicate_option", _("There is already a team called “%s”.") % taken[fold(name)])
        taken[fold(name)] = name
    return list(map(tidy, names))
