"""The plain table of a league: matches won, drawn and lost."""

from tallying.engine.marking import gettext_noop
from tallying.engine.outcome import Column, Note, Outcome, Table
from tallying.engine.profile import MAX_OPTIONS
from tallying.engine.registry import Context, Method
from tallying.engine.totals import DECIMALS, Totals

FIELDS = ("played", "won", "drawn", "lost")
HEADINGS = (
    Column(gettext_noop("Played")),
    Column(gettext_noop("Won")),
    Column(gettext_noop("Drawn")),
    Column(gettext_noop("Lost")),
)


def run(totals: Totals, context: Context) -> Outcome:
    points, conceded, drawn = totals.wins.sum(axis=1), totals.wins.sum(axis=0), totals.ties.sum(axis=1)
    outcome = Outcome.from_scores(totals.options, points.round(DECIMALS))
    sums = (points + conceded, points - drawn / 2, drawn, conceded - drawn / 2)
    records = dict(
        zip(totals.options, zip(*(each.round(DECIMALS).tolist() for each in sums), strict=True), strict=True)
    )
    outcome.details["records"] = {key: dict(zip(FIELDS, records[key], strict=True)) for key in outcome.scores}
    outcome.notes += _uneven({key: records[key][0] for key in outcome.scores})
    columns = [Column(gettext_noop("Team"), "option"), *HEADINGS, Column(gettext_noop("Points"))]
    rows = [(key, *records[key], score) for key, score in outcome.scores.items()]
    outcome.explanations.append(
        Table(
            gettext_noop("Won, drawn and lost"), columns, rows, gettext_noop("A win is one point, and a draw a half.")
        )
    )
    return outcome


def _uneven(played: dict[str, float]) -> list[Note]:
    """A gap of one match is only a round in progress."""
    most, fewest = max(played.values()), min(played.values())
    if most - fewest <= 1:
        return []
    busy, idle = (min(key for key in played if played[key] == each) for each in (most, fewest))
    message = (
        f"The schedule is uneven: matches played run from {fewest:,g} for “{idle}” to {most:,g} for “{busy}”. "
        "Points favour teams that have played more; estimated strengths allow for how often and whom each has played."
    )
    return [Note("uneven-schedule", message)]


METHOD = Method(
    name="win-loss",
    title=gettext_noop("Win-loss table"),
    summary=gettext_noop("Gives a point for each win and a half for each draw, whoever the opponent was."),
    run=run,
    reads="totals",
    quick=True,
    shapes=("pairs",),
    max_options=MAX_OPTIONS,
    score_title=gettext_noop("Points"),
)
