"""Seats, re-opened nominations, limits by group and countbacks, under every rule that fills seats."""

import json
import random
from itertools import combinations

import pytest

from tallying.engine import Ballot, CountError, Election, Profile, Question, count
from tallying.engine.document import result_document
from tallying.engine.registry import get_method
from tallying.engine.rules.race import Race
from tests.support import profile

TRANSFERS = ["stv", "meek", "ers97"]
ORDERS = ["schulze", "ranked-pairs", "minimax", "kemeny", "borda", "plurality", "irv", "markov", "approval", "score"]
RULES = [*TRANSFERS, "star", "proportional-approval", *ORDERS]
KEYS = ["A", "B", "C", "D", "E", "RON"]


def counted(method, ballots, **settings):
    """A rule that needs scores gets 5 for a first place, 4 for a second, and so on."""
    if "ranking" not in get_method(method).shapes:
        scored = [
            each._replace(values={item: 5 - place for place, tier in enumerate(each.tiers) for item in tier})
            for each in ballots
        ]
        ballots = Profile.from_ballots(scored, ballots.options, shape="points")
    return count(ballots, method, **settings)


def said(outcome):
    return " ".join(map(str, outcome.notes))


def random_terms(draw, options):
    people = [key for key in options if key != "RON"]
    groups = {key: each for key in [*people, "Zed"] if (each := draw.sample("xyz", draw.choice([0, 1, 1, 1, 2])))}
    known = sorted({group for each in groups.values() for group in each})
    withdrawn = draw.sample(people, draw.choice([0, 0, 1]))
    sitting = draw.sample([key for key in people if key not in withdrawn], draw.choice([0, 0, 1, 2]))
    return {
        "seats": draw.randint(1, 4),
        "reopen": "RON" if "RON" in options else None,
        "groups": groups,
        "max_seats": {group: draw.randint(0, 2) for group in known if draw.random() < 0.5},
        "min_seats": {group: draw.randint(1, 2) for group in known if draw.random() < 0.3},
        "withdrawn": withdrawn,
        "sitting": sitting + ["Zed"] * ("Zed" in groups),
    }


def conforming(options, terms):
    """By brute force: every set of winners that keeps the terms. A vacancy may be any group's seat, or nobody's."""
    people = [key for key in options if key != "RON" and key not in terms["withdrawn"]]
    outside, kinds = terms["groups"].get("Zed", []), [[], *terms["groups"].values()]

    def holds(seated, vacancies):
        if vacancies:
            return any(holds(seated + kind, vacancies - 1) for kind in kinds)
        capped = all(seated.count(g) <= max(most, outside.count(g)) for g, most in terms["max_seats"].items())
        return capped and all(seated.count(group) >= least for group, least in terms["min_seats"].items())

    return [
        set(chosen)
        for size in range(0 if terms["reopen"] else terms["seats"], terms["seats"] + 1)
        for chosen in combinations(people, size)
        if set(terms["sitting"]) - {"Zed"} <= set(chosen)
        and holds(outside + [g for key in chosen for g in terms["groups"].get(key, [])], terms["seats"] - size)
    ]


def best_by_order(order, allowed):
    """The set that is best at the first place in the order where two differ."""
    return max(allowed, key=lambda chosen: [key in chosen for key in order])


@pytest.mark.parametrize("method", RULES)
def test_the_terms_always_hold_and_are_refused_only_if_nothing_could_meet_them(method):
    draw, refused, changed = random.Random(method), 0, 0
    for _ in range(120):
        options = KEYS[: draw.choice([5, 6])]
        size = len(options)
        lines = [draw.sample(range(size), size)[: draw.randint(1, size)] for _ in range(draw.randint(2, 9))]
        cast = [Ballot([[item] for item in line], count=draw.choice([1, 1, 2, 7])) for line in lines]
        ballots = Profile.from_ballots([*cast, Ballot([[item] for item in range(size)])], options)
        terms = random_terms(draw, options)
        if not (allowed := conforming(options, terms)):
            refused += 1
            with pytest.raises(CountError):
                counted(method, ballots, **terms)
            continue
        outcome = counted(method, ballots, **terms)
        json.dumps(outcome.to_json(), allow_nan=False)
        if "vacant" not in outcome.details:  # one office with no terms, for which several may tie
            assert all({key} in allowed for key in outcome.winners), terms
            continue
        assert set(outcome.winners) in allowed, terms
        assert len(outcome.winners) + outcome.details["vacant"] == terms["seats"]
        assert not set(outcome.winners) & set(outcome.details.get("passed_over", ()))
        changed += "passed_over" in outcome.details
        if method in ORDERS and not outcome.lot and not terms["reopen"]:
            assert set(outcome.winners) == best_by_order([key for tier in outcome.ranking for key in tier], allowed)
    assert refused > 10
    assert changed > 10


@pytest.mark.parametrize("method", RULES)
def test_reopened_nominations_leave_seats_vacant(method):
    outcome = counted(method, profile("9: RON", "Ann", options=["Ann", "Bo", "Cy", "RON"]), seats=2, reopen="RON")
    assert (outcome.winners, outcome.details["vacant"]) == ([], 2)
    assert "“RON” won 2 seats, which stay vacant." in said(outcome)


@pytest.mark.parametrize("method", RULES)
@pytest.mark.parametrize(("support", "seats", "winners"), [(6, 1, ["Ann"]), (4, 1, []), (6, 3, ["Ann"]), (1, 2, [])])
def test_a_lone_candidate_must_beat_reopened_nominations(method, support, seats, winners):
    ballots = profile(f"{support}: Ann>RON", f"{10 - support}: RON>Ann")
    outcome = counted(method, ballots, seats=seats, reopen="RON")
    assert (outcome.winners, outcome.details["vacant"]) == (winners, seats - len(winners))


@pytest.mark.parametrize("method", TRANSFERS)
def test_reopened_nominations_take_only_their_share_of_transferable_seats(method):
    outcome = count(profile("40: RON", "35: Ann", "25: Bo"), method, seats=3, reopen="RON")
    assert (outcome.winners, outcome.details["vacant"]) == (["Ann", "Bo"], 1)
    unopposed = count(profile("90: Ann", "8: Bo", "2: RON"), method, seats=3, reopen="RON")
    assert (unopposed.winners, unopposed.details["vacant"]) == (["Ann", "Bo"], 1)
    unwanted = count(profile("100: Ann", "20: RON", options=["Ann", "Bo", "RON"]), method, seats=3, reopen="RON")
    assert (unwanted.winners, unwanted.details["vacant"]) == (["Ann"], 2)


@pytest.mark.parametrize("method", RULES)
def test_a_cap_counts_sitting_members_and_says_who_was_passed_over(method):
    ballots = profile("9: A>B>C>D", "7: B>A>C>D", "3: C>A>B>D")
    terms = {"seats": 2, "groups": "A:Acme,B:Acme,Zed:Acme", "max_seats": "Acme:2"}
    outcome = counted(method, ballots, **terms, sitting="Zed")
    assert (outcome.winners, outcome.details["passed_over"]) == (["A", "C"], ["B"])
    assert "“B” was passed over: “Acme” already has the most seats that it may hold (2)." in said(outcome)


def test_a_reserved_seat_goes_to_its_group_unless_reopened_nominations_come_first():
    terms = {"seats": 2, "groups": "Yo:Youth", "min_seats": "Youth:1", "reopen": "RON"}
    outcome = count(profile("A>B>Yo>RON"), "schulze", **terms)
    assert outcome.winners == ["A", "Yo"]
    assert said(outcome) == "“B” was passed over: the seats that were left are reserved for “Youth”."
    rejected = count(profile("A>B>RON>Yo"), "schulze", **terms)
    assert (rejected.winners, rejected.details["vacant"]) == (["A"], 1)


@pytest.mark.parametrize("method", TRANSFERS)
def test_a_countback_cannot_unseat_a_sitting_member(method):
    changed = profile("40: Gone>New", "10: Low", "28: Other", "2: Last")
    assert set(count(changed, method, seats=2, withdrawn="Gone").winners) == {"New", "Other"}
    outcome = count(changed, method, seats=2, withdrawn="Gone", sitting="Low")
    assert (outcome.winners, outcome.details["passed_over"]) == (["New", "Low"], ["Other"])


@pytest.mark.parametrize("method", RULES)
def test_a_withdrawn_option_is_counted_as_if_it_had_never_stood(method):
    ballots = profile("4: W>A>B", "3: B>W>A", "3: A>B>W")
    outcome = counted(method, ballots, withdrawn="W")
    assert (outcome.winners, outcome.ranking, outcome.details["withdrawn"]) == (["A"], [["A"], ["B"]], ["W"])


def test_the_lot_is_drawn_only_for_a_tie_across_the_last_seat():
    ballots = profile("A>B=C>D")
    assert count(ballots, "schulze", seats=3).lot is None
    outcome = count(ballots, "schulze", seats=2)
    assert outcome.winners == ["A", outcome.lot[0]["order"][0]]
    assert outcome.notes[0].params == {"case": "seat", "options": outcome.lot[0]["order"][1:]}


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"groups": "A:x", "min_seats": "x:2"}, r"more reserved seats \(2\) than members to fill them \(1\)"),
        ({"groups": "A:x,B:x", "min_seats": "x:2", "max_seats": "x:1"}, "than it may hold"),
        ({"groups": "A:x,B:x,C:x", "max_seats": 1}, "No choice of candidates"),
        ({"groups": "A:x", "max_seats": "y:1"}, "groups puts nobody there"),
        ({"groups": "Al:x"}, "groups names “Al”"),
        ({"groups": "A"}, "option:group"),
        ({"sitting": "Al"}, "sitting names “Al”"),
        ({"sitting": "A,B,C"}, "More options are sitting"),
        ({"withdrawn": "A,B"}, "more seats"),
        ({"withdrawn": 3}, "list of names"),
        ({"reopen": "A", "withdrawn": "A"}, "reopen names “A”"),
        ({"reopen": "A", "sitting": "A"}, "cannot be sitting"),
    ],
)
def test_impossible_terms_are_refused_before_any_ballot(terms, cause):
    with pytest.raises(CountError, match=cause):
        get_method("meek").prepare(["A", "B", "C"], "ranking", {"seats": 2} | terms)


def test_groups_that_overlap_past_checking_are_refused():
    keys = [f"c{number}" for number in range(60)]
    draw = random.Random(0)
    groups = {key: [f"g{number}" for number in draw.sample(range(30), 3)] for key in keys}
    with pytest.raises(CountError, match="overlap too much"):
        get_method("stv").prepare(keys, "ranking", {"seats": 10, "groups": groups, "max_seats": 2})


def test_a_name_with_a_comma_stands_in_quotes():
    assert count(Profile.from_rankings([["Li, Wu", "Bo"]]), "borda", withdrawn='"Li, Wu"').winners == ["Bo"]


def chances(method, ballots, **settings):
    return result_document(Election([Question("", ballots, [method], settings)]))["questions"][0].get("chances")


@pytest.mark.parametrize("method", ["borda", "schulze", "meek"])
def test_chances_are_those_of_a_seat_under_the_terms(method, monkeypatch):
    monkeypatch.setattr("tallying.engine.chances.DRAWS_IF_RECOUNTED", 100)
    ballots = profile("300: A>B>C>D", "200: B>A>C>D")
    assert chances(method, ballots, seats=2) == {"A": 1, "B": 1, "C": 0, "D": 0}
    assert chances(method, ballots, seats=2, groups="A:x,B:x", max_seats=1) == {"A": 1, "B": 0, "C": 1, "D": 0}
    assert chances(method, ballots, withdrawn="A") == {"A": 0, "B": 1, "C": 0, "D": 0}


def test_chances_are_absent_where_they_would_mislead():
    ballots = profile("30: A>B>C", "20: B>A>C")
    assert chances("schulze", ballots, default_option="B", majority="3:1") is None
    assert chances("plackett-luce", ballots, seats=2) is None
    assert chances("motion", ballots) is None


def test_asking_the_terms_once_for_like_candidates_changes_no_count(monkeypatch):
    def outcomes():
        draw = random.Random(5)
        for method in TRANSFERS * 30:
            rankings = [Ballot([[item] for item in draw.sample(range(len(KEYS)), 3)]) for _ in range(9)]
            try:
                yield counted(method, Profile.from_ballots(rankings, KEYS), **random_terms(draw, KEYS)).to_json()
            except CountError:
                continue

    once = list(outcomes())
    monkeypatch.setattr(Race, "_stand_ins", property(lambda race: {index: index for index in race.continuing}))
    assert sum("passed_over" in each for each in once) > 5
    assert list(outcomes()) == once
