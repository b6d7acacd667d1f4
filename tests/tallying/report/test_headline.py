import pytest

from tests.support import profile
from tests.tallying.report.documents import document_of, first_question, ratings, rendered

OPEN = {"final": False}


def headline(document, **options):
    return first_question(document, **options).headline


def test_a_large_lead_says_who_by_how_much_and_how_sure():
    said = headline(document_of(["60: A", "30: B", "10: C"]) | OPEN)
    assert said.title == "“A” leads"
    assert said.sentences == [
        "It has 60% of the support, against 30% for “B”.",
        "The chance that many more voters like these would put it first is over 99%.",
    ]
    assert said.certainty.clear


@pytest.mark.parametrize("final", [False, True])
@pytest.mark.parametrize("methods", [(), ["markov"], ["mallows"]])
def test_three_ballots_do_not_sound_sure_even_if_they_agree(final, methods):
    said = headline(document_of(["3: A>B>C"], methods) | {"final": final})
    assert not said.certainty.clear
    assert said.certainty.sentence == "3 ballots are too few to say what a larger group would choose."


def test_blank_ballots_add_no_certainty():
    assert "3 ballots are too few" in headline(document_of(["3: A>B", "50:"])).certainty.sentence


def test_a_narrow_lead_is_close_and_does_not_read_as_a_tie():
    said = headline(document_of(["501: A>B", "499: B>A"]))
    assert said.title == "“A” wins"
    assert said.facts == ["It has 50.1% of the support, against 49.9% for “B”."]
    assert said.certainty.verdict == "A close race"


def test_the_chance_is_the_same_in_the_headline_the_verdict_and_the_chart():
    question = first_question(document_of(["12: A>B", "9: B>A"]))
    chance = question.figure("plackett-luce").drawing.rows[0].values[1]
    assert chance in question.headline.certainty.sentence
    assert chance in question.sections[0].paragraphs[0]


def test_an_estimate_that_favours_another_option_is_not_passed_off_as_support():
    said = headline(document_of(["40: A>B>C", "30: B>C>A", "30: C>B>A"], ["plurality", "plackett-luce"]))
    assert said.title == "“A” wins"
    assert said.facts == ["First choices: 40, against 30 for “B” and “C”."]
    assert said.certainty.sentence.endswith("is under 1%. The statistical estimate favours “B” instead.")


def test_a_method_that_only_orders_gives_the_lead_head_to_head():
    said = headline(document_of(["7: A>B>C", "3: B>A>C"], ["schulze"]))
    assert said.facts == ["Head to head with “B”, which comes next, the votes are 7 to 3."]


def test_a_tie_reads_as_a_tie_and_the_lot_is_named_only_at_the_end():
    document = document_of(["20: A>B>C", "20: B>A>C"])
    drawn = document["questions"][0]["results"]["markov"]["lot"][0]["order"][0]
    assert headline(document).title == headline(document | OPEN).title == "“A” and “B” are tied"
    assert headline(document).sentences[-1] == f"If one must be chosen, the lot picks “{drawn}”."
    assert headline(document | OPEN).sentences[-1] == "The next ballot could break the tie."


def test_several_seats():
    document = document_of(["10: A>B", "8: B>C", "3: C", "1: D"], seats=2)
    assert headline(document).title == "“A” and “B” are elected"
    assert headline(document).facts == ["There are 4 options for 2 seats.", "Next in line: “C”."]
    assert headline(document | OPEN).title == "“A” and “B” are on course to be elected"


def test_a_seat_that_the_lot_decided_says_so():
    said = headline(document_of(["9: A", "4: B", "4: C"], seats=2))
    assert said.certainty.verdict == "A tie"
    assert "The lot decided a seat" in said.facts[-1]


def test_without_the_quorum_nobody_wins():
    document = document_of(["9: A>B"], ["markov"]) | {"quorum": {"needed": 20, "met": False}}
    assert headline(document).title == "No decision: too few voted"
    assert "“A”" not in " ".join(headline(document).sentences)
    assert headline(document | OPEN).facts[-1] == "It takes 20 ballots for the result to stand, and the poll has 9."


def test_no_ballots_and_blank_ballots_give_no_chart():
    for lines, title in [((), "No ballots yet"), (["2:"], "No leader yet")]:
        question = first_question(document_of(profile(*lines, options=["A", "B"])) | OPEN)
        assert (question.headline.title, question.main, question.sections) == (title, None, [])


def test_a_failed_or_pending_official_method_is_not_replaced_by_another():
    document = document_of(["9: A>B"], ["bayesian-average", "markov"])
    assert headline(document).title == "The count failed"
    assert "counts ratings ballots" in headline(document).facts[0]
    del document["questions"][0]["results"]["bayesian-average"]
    assert headline(document).title == "Counting…"
    assert first_question(document).main is None


@pytest.mark.parametrize(
    ("currency", "decimals", "most"), [("EUR", 2, "€750.00"), ("JPY", 0, "¥750"), ("", 2, "750.00")]
)
def test_a_shared_sum_is_in_the_currency(currency, decimals, most):
    document = document_of(["30: A", "10: B"], ["markov"], budget="1000", decimals=decimals)
    question = first_question(document, currency=currency)
    assert question.headline.title == f"“A” gets the most: {most}"
    assert question.main.sheet.rows[0] == ["A", "1", most, "75.0%"]


def test_funded_projects_come_first_with_their_cost():
    costs = {"A": "60", "B": "50", "C": "30"}
    document = document_of(["5: A", "4: B", "1: C"], ["greedy"], budget="100", costs=costs)
    question = first_question(document, currency="GBP")
    assert question.headline.title == "2 of 3 projects are funded"
    assert question.headline.facts[0] == "That spends £90.00 and leaves £10.00."
    assert [(row[0], row[-1]) for row in question.main.sheet.rows] == [("A", "✓ £60.00"), ("C", "✓ £30.00"), ("B", "–")]
    assert "£50.00" in question.figure("greedy-1").sheet.rows[0]


def test_ratings_are_judged_by_their_ranges_and_an_unrated_option_has_no_average():
    question = first_question(document_of(ratings(*[(5, 2), (4, 1)] * 10), prior_strength=10))
    assert question.headline.facts == ["Average: 4, against 2 for “B”."]
    assert question.headline.certainty.clear
    assert question.main.sheet.rows[2] == ["C", "3", "–", "–", "–", "0"]
    assert not headline(document_of(ratings(*[(5, 1), (1, 4)] * 4))).certainty.clear


def test_matches_are_not_called_voters():
    question = first_question(document_of(profile("9: A>B", "2: B>A", "5: B>C", shape="pairs", unranked="unknown")))
    assert "really is the strongest" in question.headline.certainty.sentence
    assert question.figure("places") is None


def test_showing_another_model_does_not_change_how_sure_the_headline_is():
    ballots = ["12: A>B>C", "9: B>A>C"]
    usual, more = document_of(ballots), document_of(ballots, ["markov", "condorcet-model", "plackett-luce"])
    assert headline(more) == headline(usual)
    assert headline(document_of(ballots, ["markov", "condorcet-model"])) != headline(usual)


def test_a_failed_estimate_is_owned_up_to_without_opening_a_fold():
    document = document_of(["9: A>B"])
    document["questions"][0]["results"]["plackett-luce"] = {"error": "Out of memory."}
    assert headline(document).certainty.sentence == "The estimate of how sure that is failed."
    assert "1 method · 1 failed" in rendered(document)
