"""What a record decided, in words, for the certificate and the result mail."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from polls.models.record import Record
from tallying.engine.document import Json
from tallying.engine.lot import FIRST_PLACE
from tallying.report.translation import translated_method
from tallying.report.wording import Money


class Place(NamedTuple):
    number: int
    label: str
    won: bool


class Verdict(NamedTuple):
    title: str
    method: str
    sentence: str
    places: list[Place]
    abstentions: int


def verdicts_of(record: Record) -> list[Verdict]:
    money = Money(record.poll.currency)
    return [_verdict(question, money) for question in record.summary["result"]["questions"]]


def _verdict(question: Json, money: Money) -> Verdict:
    outcome, method = question["results"][question["official"]], translated_method(question["official"])
    labels = {key: key for key in question["options"]} | question.get("labels", {})
    paid = {key: amount for key, amount in outcome.get("amounts", {}).items() if amount}
    labels |= {key: f"{labels[key]} ({money(amount)})" for key, amount in paid.items()}
    places: list[Place] = []
    for tier in outcome["ranking"]:
        places += [Place(len(places) + 1, labels[key], key in outcome["winners"]) for key in tier]
    sentence = _sentence(outcome, labels, several=method.picks == "set")
    if paid and method.picks != "set":
        sentence = _("Shared out: %s") % ", ".join(labels[key] for key in paid)
    if outcome.get("unspent"):
        sentence += ". " + _("Left over: %s") % money(outcome["unspent"])
    return Verdict(question["title"], method.title, sentence, places, question["blank"])


def _sentence(outcome: Json, labels: dict[str, str], *, several: bool) -> str:
    winners = ", ".join(labels[key] for key in outcome["winners"])
    if not winners:
        return _("There is no winner.")
    if several:
        return (_("Funded: %s") if "amounts" in outcome else _("Elected: %s")) % winners
    if len(outcome["winners"]) == 1:
        return _("Winner: %s") % winners
    for draw in outcome.get("lot", ()):
        if draw["decides"] == FIRST_PLACE:
            facts = {"tied": winners, "drawn": labels[draw["order"][0]]}
            return _("Tied for first place: %(tied)s. The lot picks %(drawn)s.") % facts
    return _("Tied for first place: %s") % winners
