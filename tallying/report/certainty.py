"""How sure a lead is, in words. The doubt is about voters who were not asked, never about the count."""

from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from tallying.engine.outlook import FEWEST_BALLOTS, SURE
from tallying.report.reading import USUAL_MODEL, Counted, Reading
from tallying.report.wording import chance_in_words

LIKELY = 0.75


class Certainty(NamedTuple):
    verdict: str = ""  # two or three words
    sentence: str = ""
    clear: bool = False


def certainty_of(reading: Reading, official: Counted) -> Certainty:
    """For a result with one leader."""
    if len(reading.question["options"]) < 2:
        return Certainty()
    if reading.ballots < FEWEST_BALLOTS:
        return too_few(reading)
    if reading.estimate:
        return _by_chance(reading, reading.estimate, official.winners[0])
    if "intervals" in official.result:
        return _by_ranges(official)
    if reading.pending:
        return Certainty(sentence=_("How sure that is has yet to be worked out."))
    return Certainty(sentence=_("The estimate of how sure that is failed.") if USUAL_MODEL in reading.errors else "")


def too_few(reading: Reading) -> Certainty:
    if reading.shape == "pairs":
        few = ngettext("%d comparison is", "%d comparisons are", reading.ballots) % reading.ballots
        return Certainty(_("Too few to tell"), _("%s too few to say which is really the best.") % few)
    sentence = ngettext(
        "%d ballot is too few to say what a larger group would choose.",
        "%d ballots are too few to say what a larger group would choose.",
        reading.ballots,
    )
    return Certainty(_("Few ballots") if reading.final else _("Too early to tell"), sentence % reading.ballots)


def meaning(reading: Reading) -> str:
    if reading.shape == "pairs":
        return _(
            "The count itself is exact. The ranges and chances say what many more comparisons like these would show."
        )
    return _(
        "The count itself is exact. The ranges and chances say what many more voters like these would show, "
        "and cannot speak for people unlike those who voted."
    )


def _by_chance(reading: Reading, estimate: Counted, leader: str) -> Certainty:
    best = estimate.result["p_best"].get(leader, 0)
    values = {"chance": chance_in_words(best), "rival": reading.words.names(estimate.winners)}
    if reading.shape == "pairs":
        sentence = _("The chance that it really is the strongest is %(chance)s.") % values
    else:
        sentence = _("The chance that many more voters like these would put it first is %(chance)s.") % values
    if leader not in estimate.winners:
        doubt = _("The statistical estimate favours %(rival)s instead.") % values
        return Certainty(_("Depends on the method"), f"{sentence} {doubt}")
    if best >= SURE and estimate.result.get("settled", {"settled": True})["settled"]:
        return Certainty(_("Clear lead"), sentence, clear=True)
    # Beside a final result, "not certain" would read as doubt about the count.
    likely = _("A fair lead") if reading.final else _("Likely, but not certain")
    return Certainty(likely if best >= LIKELY else _("A close race"), sentence)


def _by_ranges(official: Counted) -> Certainty:
    leader, ranges = official.winners[0], official.result["intervals"]
    if all(high < ranges[leader][0] for key, (_low, high) in ranges.items() if key != leader):
        return Certainty(_("Clear lead"), _("Its likely range lies above all the others."), clear=True)
    return Certainty(
        _("A close race"), _("Its likely range overlaps another's, so more voters could change the order.")
    )
